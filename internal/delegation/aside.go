package delegation

import (
	"context"
	"math"

	"github.com/elowend/elowen/internal/ids"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/conversations"
)

// Aside is work that the instance has a conversation's fork do.
type Aside struct {
	Title, Type string
	// Tools are the only ones that it has.
	Tools     []string
	Directive string
}

// ForkAside starts an unattended fork of a locked conversation. It has no call,
// so it reports to nobody and nobody can continue it. Its LastSeq ends what it has inherited.
func (s *Service) ForkAside(ctx context.Context, parent conversations.Conversation, aside Aside) (fork conversations.Conversation, err error) {
	plan := Plan{fork: true, workDir: parent.WorkDir, model: parent.Model, level: parent.ReasoningLevel}
	past, err := s.Past(ctx, parent, plan)
	if err != nil {
		return fork, err
	}
	options := childOptions(parent, plan, aside.Title)
	options.Descent = conversations.Descent{Ancestors: parent.Lineage(), Tools: aside.Tools, Type: aside.Type}
	task := &journal.Input{Text: aside.Directive, Unattended: true}
	err = s.Store.DB.Batch(ctx, func(ctx context.Context) error {
		if fork, err = s.Store.Conversations.Insert(ctx, options); err == nil {
			fork.LastSeq, err = s.inherit(ctx, fork.ID, past, math.MaxInt64)
		}
		if err != nil {
			return err
		}
		s.wakeAfterCommit(ctx, fork)
		return s.Store.Inbox.Enqueue(ctx, fork.ID, asTask(task, ids.New()), task)
	})
	return fork, err
}
