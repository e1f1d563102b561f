package turn

import (
	"context"
	"errors"

	"github.com/elowend/elowen/internal/ids"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/process"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/processes"
	"github.com/elowend/elowen/plugins/sdk"
)

// processStore records commands, and delivers their exits through the inbox.
type processStore struct{ *Engine }

func (s processStore) Save(ctx context.Context, r process.Record) error {
	return s.Store.Processes.Save(ctx, processes.Process{
		ID: r.ID, ConversationID: r.ConversationID, Command: r.Command, Mode: string(r.Mode),
		PID: r.PID, StartTime: r.StartTime, StartedAt: r.StartedAt,
	})
}

func (s processStore) Finish(ctx context.Context, r process.Record, exit *process.Exit) error {
	if exit == nil {
		return s.Store.Processes.Delete(ctx, r.ID)
	}
	input := &journal.Input{Source: journal.SourceProcess, ID: ids.New(), Text: exit.Text, Quiet: exit.Quiet}
	err := s.Store.DB.Tx(ctx, func(ctx context.Context) error {
		if _, err := s.Store.Inbox.Accept(ctx, r.ConversationID, "process:"+r.ID, input, ""); err != nil {
			return err
		}
		s.Store.DB.AfterCommit(ctx, func() { s.wake(r.ConversationID) })
		return s.Store.Processes.Delete(ctx, r.ID)
	})
	if errors.Is(err, conversations.ErrNotFound) {
		return s.Store.Processes.Delete(ctx, r.ID)
	}
	return err
}

func (s processStore) Unfinished(ctx context.Context) ([]process.Record, error) {
	stored, err := s.Store.Processes.List(ctx)
	records := make([]process.Record, len(stored))
	for i, p := range stored {
		records[i] = process.Record{
			ID: p.ID, ConversationID: p.ConversationID, Command: p.Command, Mode: sdk.ProcessMode(p.Mode),
			PID: p.PID, StartTime: p.StartTime, StartedAt: p.StartedAt,
		}
	}
	return records, err
}
