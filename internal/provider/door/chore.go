package door

import (
	"context"
	"strings"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/usage"
)

// choreSurface is the origin under which chores are billed.
const choreSurface = "background"

// Chore is one question to a model outside a turn, such as for a title.
type Chore struct {
	Payer accounts.Account
	// Lineage is the conversation that it is about, if it is about one.
	Lineage []string
	Purpose string
	// Model is asked unless a chore model is set, and granted. Empty is the payer's default.
	Model        string
	System, Text string
}

// Ask has a chore admitted, answered and billed. An empty answer is an error.
func (d *Door) Ask(ctx context.Context, chore Chore) (string, error) {
	target, err := d.choreTarget(ctx, chore)
	if err != nil {
		return "", err
	}
	return textOf(d.Complete(ctx, Request{
		Model: target.Model.Ref(), Origin: usage.Origin{AccountID: chore.Payer.ID, Surface: choreSurface},
		Lineage: chore.Lineage, Purpose: chore.Purpose, Body: OneMessage(chore.System, chore.Text), Settle: d.settleAlone(ctx),
	}))
}

func textOf(reply *journal.Reply, err error) (string, error) {
	if err != nil {
		return "", err
	}
	text := strings.TrimSpace(reply.Text(journal.BlockText))
	if text == "" {
		return "", fault.New(fault.Upstream, "empty_reply", "%s answered with no text", reply.Model)
	}
	return text, nil
}

func (d *Door) choreTarget(ctx context.Context, chore Chore) (*Target, error) {
	if cheap := d.settings.Current().ChoreModel; cheap != "" {
		if target, err := d.ResolveFor(ctx, chore.Payer, cheap); err == nil {
			return target, nil
		}
	}
	return d.ResolveFor(ctx, chore.Payer, chore.Model)
}
