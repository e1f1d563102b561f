package remote

import (
	"context"
	"errors"
	"time"

	"github.com/elowend/elowen/internal/executor"
	"github.com/elowend/elowen/internal/wire"
)

// Removal is the daemon's own bookkeeping, which no tool and no runner can ask
// for. Each is safe to repeat.
type Removal struct {
	Scope Scope `json:"scope"`
	// Tree, if set, is a directory that a person has confirmed. With Check it is
	// only asked whether that could be removed.
	Tree  string `json:"tree,omitempty"`
	Check bool   `json:"check,omitempty"`
	// Otherwise the scope's outputs go: all of them, or those of at least an
	// age and, if one is given, of a name.
	Whole bool          `json:"whole,omitempty"`
	Name  string        `json:"name,omitempty"`
	Age   time.Duration `json:"age,omitempty"`
}

// On carries the removal out on this machine.
func (r Removal) On(host *executor.Host) error {
	switch {
	case r.Tree == "":
		return host.RemoveOutputs(r.Whole, r.Name, r.Age)
	case r.Check:
		return host.Removable(r.Tree)
	}
	return host.RemoveTree(r.Tree)
}

// Remove has the peer carry out a removal, or fails with [ErrOffline].
func (p *Peer) Remove(ctx context.Context, r Removal) error {
	conn := p.current()
	if conn == nil {
		return ErrOffline
	}
	var refusal *Refusal
	if err := ask(ctx, conn, callRemove, r, &refusal); errors.Is(err, wire.ErrClosed) {
		return ErrOffline
	} else if err != nil || refusal == nil {
		return err
	}
	return refusal
}

func (s *Server) remove(_ context.Context, r Removal) (*Refusal, error) {
	scope, err := s.Confine(r.Scope)
	if err == nil {
		err = r.On(executor.New(scope))
	}
	return refusalOf(err), nil
}
