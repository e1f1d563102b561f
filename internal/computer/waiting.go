package computer

import (
	"context"
	"errors"
	"slices"

	"github.com/elowend/elowen/internal/store/conversations"
)

// due lists the computers that are waited for, and those that are away with
// processes which a revocation would end.
func (h *Hub) due(ctx context.Context) ([]string, error) {
	ids, err := h.Store.Waits.AwaitedComputers(ctx)
	h.mu.Lock()
	defer h.mu.Unlock()
	for id, peer := range h.peers {
		if !peer.Online() && peer.Busy() && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// visit ends the waiting for a computer that is back, or never will be.
func (h *Hub) visit(ctx context.Context, id string) error {
	gone, err := h.gone(ctx, id)
	if gone {
		h.forget(id)
	} else if err != nil || !h.Online(id) {
		return err
	}
	waiting, err := h.Store.Waits.AwaitingComputer(ctx, id)
	for i := 0; i < len(waiting) && err == nil; i++ {
		if err = h.resume(ctx, waiting[i]); errors.Is(err, conversations.ErrNotFound) {
			err = nil
		}
	}
	return err
}

func (h *Hub) resume(ctx context.Context, conversationID string) error {
	return h.Store.DB.Tx(ctx, func(ctx context.Context) error {
		c, err := h.Store.Conversations.Lock(ctx, conversationID)
		if err != nil {
			return err
		}
		if waited, err := h.Store.Waits.EndForComputer(ctx, c.ID); !waited {
			return err
		}
		h.Store.DB.AfterCommit(ctx, func() { h.Wake(c) })
		return h.Store.Conversations.Wake(ctx, c.ID)
	})
}
