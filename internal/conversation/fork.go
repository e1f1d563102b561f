package conversation

import (
	"cmp"
	"context"
	"slices"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/project"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/entries"
	"github.com/elowend/elowen/internal/turn"
)

// Fork starts a conversation with a copy of another's messages: all of them, or
// those up to and with the one at the Seq through. The source may be at work.
func (s *Service) Fork(ctx context.Context, owner accounts.Account, source conversations.Conversation, through int64, title string) (fork conversations.Conversation, err error) {
	if source.ParentID() != "" {
		return fork, fault.New(fault.Conflict, turn.ErrSubAgent.Code, "a sub-agent's conversation cannot be forked")
	}
	if title, err = tidyTitle(title); err != nil {
		return fork, err
	}
	if _, err := s.Projects.Choose(ctx, owner.ID, owner.Admin, project.Place{ProjectID: source.ProjectID}); err != nil {
		return fork, err
	}
	err = s.Store.DB.Tx(ctx, func(ctx context.Context) error {
		// The lock keeps its files from being given up before the fork refers to them.
		source, err := s.Store.Conversations.Lock(ctx, source.ID)
		if err != nil {
			return err
		}
		past, err := s.pastOfFork(ctx, source.ID, through)
		if err != nil {
			return err
		}
		id, err := s.writeFork(ctx, source, cmp.Or(title, fitTitle(cmp.Or(source.Title, "Untitled"), " (fork)")), past)
		if err == nil {
			fork, err = s.Store.Conversations.Get(ctx, id)
		}
		return err
	})
	if err == nil {
		s.engine.Announce(fork)
	}
	return fork, err
}

func (s *Service) pastOfFork(ctx context.Context, sourceID string, through int64) ([]journal.Entry, error) {
	branch, err := s.Store.Entries.Branch(ctx, sourceID, entries.Range{})
	if err != nil {
		return nil, err
	}
	at := cut{kept: branch}
	if through != 0 {
		i, err := findMessage(branch, through)
		if err != nil {
			return nil, err
		}
		at = cutAfter(branch, i)
	}
	past, err := renumbered(at.kept)
	if err != nil {
		return nil, err
	}
	payloads, _ := at.closing()
	closing, err := chain(int64(len(past))+1, int64(len(past)), payloads)
	return append(past, closing...), err
}

func (s *Service) writeFork(ctx context.Context, source conversations.Conversation, title string, past []journal.Entry) (id string, err error) {
	err = s.Store.DB.Batch(ctx, func(ctx context.Context) (err error) {
		id, err = s.Store.Conversations.Fork(ctx, source, title, len(past))
		for _, entry := range past {
			err = cmp.Or(err, s.Store.Entries.Append(ctx, id, entry))
			for _, a := range journal.AttachmentsOf(entry.Payload) {
				err = cmp.Or(err, s.Store.Attachments.Share(ctx, source.ID, id, a.ID, entry.Seq))
			}
		}
		return err
	})
	return id, err
}

// renumbered closes the gaps that clears and rewinds have left in a branch. Every
// payload keeps its bytes, but for a compaction, which names entries.
func renumbered(branch []journal.Entry) (copies []journal.Entry, err error) {
	place := func(seq int64) int64 {
		i, _ := slices.BinarySearchFunc(branch, seq, func(e journal.Entry, seq int64) int { return cmp.Compare(e.Seq, seq) })
		return int64(i) + 1
	}
	for i, entry := range branch {
		entry.Seq, entry.Parent = int64(i)+1, int64(i)
		if old, ok := entry.Payload.(*journal.Compaction); ok {
			moved := *old
			moved.References = map[int64]string{}
			for seq, text := range old.References {
				moved.References[place(seq)] = text
			}
			if old.KeepFrom > 0 {
				moved.KeepFrom = place(old.KeepFrom)
			}
			if entry.JSON, entry.Payload, err = journal.Encode(&moved); err != nil {
				return nil, err
			}
		}
		copies = append(copies, entry)
	}
	return copies, nil
}
