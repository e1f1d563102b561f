package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

// floorVariable, when set, makes this program the floor: the least that any
// durable step must do.
const floorVariable = "ELOWEN_BENCH_FLOOR"

// floorPlan is the floor's standard input. Its sizes are Elowen's own.
type floorPlan struct {
	DatabaseURL, ModelURL, File string
	ReplyBytes, ResultBytes     int
	RequestBytes                []int
}

// timeFloor runs the floor in a process of its own, as the daemon is.
func (r *rig) timeFloor(ctx context.Context, requestBytes []int) (samples, error) {
	// The daemon is warm, so the floor's first steps are not counted.
	warmUp := tenth(len(requestBytes))
	plan := floorPlan{
		DatabaseURL: r.databaseURL, ModelURL: r.model.URL(wireFormat) + "/v1/messages", File: r.notesPath(),
		RequestBytes: slices.Concat(requestBytes[:warmUp], requestBytes),
	}
	err := r.scan(ctx, `SELECT mode() WITHIN GROUP (ORDER BY octet_length(payload::text)) FILTER (WHERE role = 'assistant'),
		mode() WITHIN GROUP (ORDER BY octet_length(payload::text)) FILTER (WHERE role = 'tool') FROM entries`, &plan.ReplyBytes, &plan.ResultBytes)
	if err != nil {
		return nil, err
	}
	input, err := json.Marshal(plan)
	if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	recording := r.model.play(len(plan.RequestBytes), scripted.Always(readNotes()))
	cmd := exec.CommandContext(ctx, self)
	cmd.Env, cmd.Stdin = append(instance.CleanEnv(), floorVariable+"=1"), bytes.NewReader(input)
	if output, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("run the floor: %w: %s", err, output)
	}
	steps, _, err := recording.steps()
	if err != nil {
		return nil, err
	}
	return steps[warmUp:], nil
}

// runFloor parses nothing and builds nothing, and its table has no index.
func runFloor(ctx context.Context, input io.Reader) error {
	var plan floorPlan
	if err := json.NewDecoder(input).Decode(&plan); err != nil {
		return fmt.Errorf("read the floor's plan: %w", err)
	}
	// Watching for a cancellation would cost time, and the parent ends this process.
	ctx = context.WithoutCancel(ctx)
	conn, err := pgx.Connect(ctx, plan.DatabaseURL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, "CREATE TABLE IF NOT EXISTS floor_entries (payload text)"); err != nil {
		return err
	}
	const insert = "INSERT INTO floor_entries VALUES ($1)"
	reply, result := strings.Repeat("x", plan.ReplyBytes), strings.Repeat("x", plan.ResultBytes)
	body := bytes.Repeat([]byte("x"), slices.Max(plan.RequestBytes))
	for _, size := range plan.RequestBytes {
		if err := post(plan.ModelURL, body[:size]); err != nil {
			return err
		}
		if _, err := conn.Exec(ctx, insert, reply); err != nil {
			return err
		}
		if _, err := os.ReadFile(plan.File); err != nil {
			return err
		}
		if _, err := conn.Exec(ctx, insert, result); err != nil {
			return err
		}
	}
	return nil
}

func post(url string, body []byte) error {
	response, err := http.Post(url, "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the model answered %s", response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
