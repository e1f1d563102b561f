package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/elowend/elowen/internal/api/contract"
)

func (a *app) apiCommand() *cobra.Command {
	command := leaf("api METHOD PATH [BODY]", "Make an authenticated call to the HTTP API", a.callRaw)
	command.Long = "Make an authenticated call to the HTTP API. PATH may lack " + contract.Prefix + ", and a BODY of - is read from stdin."
	command.Example = "  elowen api GET /openapi.json\n  elowen api POST /conversations '{\"title\": \"Notes\"}'"
	return command
}

func (a *app) callRaw(ctx context.Context, args []string) error {
	method := strings.ToUpper(args[0])
	methods := []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions}
	if !slices.Contains(methods, method) {
		return usagef("METHOD is one of %s, not %q", strings.Join(methods, ", "), args[0])
	}
	if path, _, _ := strings.Cut(args[1], "?"); strings.Contains(path, "://") {
		return usagef("PATH is a path such as /conversations: the daemon's address goes in ELOWEN_URL")
	}
	var body io.Reader
	if len(args) > 2 {
		if body = strings.NewReader(args[2]); args[2] == "-" {
			body = a.Stdin
		}
	}
	c, err := a.connect()
	if err != nil {
		return err
	}
	response, err := c.Do(ctx, method, args[1], body, nil)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if err := a.copyReply(response.Body); err != nil {
		return fmt.Errorf("pass the reply on: %w", err)
	}
	if response.StatusCode >= http.StatusBadRequest {
		return &contract.Problem{Status: response.StatusCode, Detail: "the answer was " + response.Status}
	}
	return nil
}

// copyReply passes a reply on as it arrives: byte for byte, except to a terminal.
func (a *app) copyReply(reply io.Reader) error {
	if !a.out.terminal {
		_, err := io.Copy(a.Stdout, reply)
		return err
	}
	defer a.out.endLine()
	for lines := bufio.NewReader(reply); ; {
		line, err := lines.ReadString('\n')
		if a.out.write(harmlessJSON(line)); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
