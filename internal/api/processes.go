package api

import (
	"context"
	"errors"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/plugins/sdk"
)

func (s *Server) processRoutes() {
	const one = " /conversations/{id}/processes/{process}"
	handle(s, route{id: "detachProcess", pattern: "POST" + one + "/detach", summary: "Move a running command to the background"}, s.detachProcess)
	handle(s, route{id: "killProcess", pattern: "DELETE" + one, summary: "End a command and all that it started"}, s.killProcess)
}

type byProcess struct {
	ID      string `path:"id"`
	Process string `path:"process"`
}

func (s *Server) detachProcess(ctx context.Context, in *byProcess) (*none, error) {
	if _, err := s.own(ctx, in.ID); err != nil {
		return nil, err
	}
	return nil, processFault(s.Engine.Processes().Detach(in.ID, in.Process))
}

func (s *Server) killProcess(ctx context.Context, in *byProcess) (*none, error) {
	if _, err := s.own(ctx, in.ID); err != nil {
		return nil, err
	}
	return nil, processFault(s.Engine.Processes().Kill(ctx, in.ID, in.Process))
}

func processFault(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, sdk.ErrNoProcess):
		return fault.New(fault.NotFound, "process_not_found", "the conversation has no such process")
	}
	return fault.New(fault.Conflict, "process_refused", "%v", err)
}

func (s *Server) viewProcesses(conversationID string) []contract.Process {
	return mapped(s.Engine.Processes().List(conversationID), func(p sdk.ProcessInfo) contract.Process {
		return contract.Process{ID: p.ID, Command: p.Command, Mode: string(p.Mode), PID: p.PID, StartedAt: p.StartedAt.UTC()}
	})
}
