package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/cluster"
	"github.com/elowend/elowen/internal/home"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

// rig is a throwaway instance: a home, its private cluster, a daemon and a model.
type rig struct {
	binary string
	home   home.Dir
	model  *model
	http   *http.Client
	// databaseURL stays the same when the cluster restarts.
	databaseURL string
	// externalURL, if set, is where the next daemon looks for its database.
	externalURL string
	// echo gets the output of every daemon.
	echo io.Writer

	// project is that of new conversations, or empty for the first.
	project  string
	computer *computer

	// Both are from the latest launch.
	daemon *instance.Process
	api    *client.Client
}

func newRig(binary string) (*rig, error) {
	dir, err := os.MkdirTemp("", "elowen-bench-")
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{MaxIdleConnsPerHost: 2 * callers}
	return &rig{binary: binary, home: home.Dir(dir), model: newModel(), http: &http.Client{Transport: transport}, echo: io.Discard}, nil
}

// setUp starts the daemon, and lifts the limits that a scenario would meet. The
// model times every request as a step, so it is given no chores.
func (r *rig) setUp(ctx context.Context) error {
	if err := r.launch(ctx); err != nil {
		return err
	}
	adopted, err := cluster.Start(ctx, cluster.Config{Dir: r.home.Postgres()})
	if err != nil {
		return err
	}
	r.databaseURL = adopted.URL()
	if err := os.WriteFile(r.notesPath(), []byte(notes), 0o600); err != nil {
		return err
	}
	if err := r.addProvider(ctx, "scripted", wireFormat, r.model.Server); err != nil {
		return err
	}
	return r.set(ctx, map[string]any{"maxSteps": 100_000, "maxStreams": 100_000, "modelTitles": false, "curator": false})
}

func (r *rig) addProvider(ctx context.Context, name string, format provider.API, server *scripted.Server) error {
	return r.api.Call(ctx, http.MethodPost, "/providers", contract.NewProvider{
		Name: name, API: string(format), BaseURL: server.URL(format), APIKey: "key-of-the-benchmark", Default: true,
		Models: []contract.Model{{
			ID: scripted.DefaultModel, ContextWindow: 100_000_000, Price: &contract.Price{Input: 1_000_000, Output: 5_000_000},
		}},
	}, nil)
}

func (r *rig) set(ctx context.Context, values map[string]any) error {
	var settings contract.Revision
	if err := r.api.Call(ctx, http.MethodGet, "/settings", nil, &settings); err != nil {
		return err
	}
	return r.api.Call(ctx, http.MethodPatch, "/settings", map[string]any{"revision": settings.Revision, "values": values}, nil)
}

func (r *rig) notesPath() string { return filepath.Join(r.home.Workspace(), notesFile) }

// launch returns once a new daemon says that it is healthy.
func (r *rig) launch(ctx context.Context) error {
	env := append(instance.CleanEnv(), "ELOWEN_HOME="+string(r.home), "ELOWEN_LISTEN=127.0.0.1:0", "ELOWEN_DATABASE_URL="+r.externalURL)
	daemon, err := instance.Launch(ctx, r.binary, env, r.echo)
	if err != nil {
		return fmt.Errorf("start %s: %w", r.binary, err)
	}
	r.daemon = daemon
	var file home.Client
	if err := home.ReadJSON(r.home.ClientFile(), &file); err != nil {
		return err
	}
	r.api = &client.Client{URL: file.URL, Token: file.Token, HTTP: r.http}
	return r.api.Call(ctx, http.MethodGet, "/health", nil, nil)
}

// kill ends the daemon at once, and leaves PostgreSQL running.
func (r *rig) kill() {
	_ = r.daemon.End(os.Kill) // the error only names the signal
}

// stop ends all but PostgreSQL.
func (r *rig) stop() {
	r.computer.quit()
	if r.daemon != nil {
		r.kill()
	}
	r.http.CloseIdleConnections()
	r.model.Close()
}

// destroy has a context of its own, so that it also works after Ctrl+C.
func (r *rig) destroy() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	r.stop()
	return errors.Join(cluster.Destroy(ctx, r.home.Postgres()), os.RemoveAll(string(r.home)))
}
