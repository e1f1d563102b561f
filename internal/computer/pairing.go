package computer

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/audit"
	"github.com/elowend/elowen/internal/store/computers"
	"github.com/elowend/elowen/internal/store/projects"
	"github.com/elowend/elowen/internal/store/tokens"
	"github.com/elowend/elowen/plugins/sdk"
)

// Bounds on what one account pairs, and on what one computer offers.
const (
	MaxComputers = 32
	MaxDirs      = 32
	maxDirBytes  = 1024
)

func checkOffer(offer computers.Offer) error {
	if len(offer.Dirs) == 0 || len(offer.Dirs) > MaxDirs {
		return fault.New(fault.Invalid, "invalid_directory", "a computer offers 1 to %d directories, not %d", MaxDirs, len(offer.Dirs))
	}
	for _, dir := range offer.Dirs {
		if !path.IsAbs(dir) || dir != path.Clean(dir) || dir != journal.Printable(dir) || len(dir) > maxDirBytes {
			return fault.New(fault.Invalid, "invalid_directory", "cannot offer %.200q: give a clean, absolute path of at most %d bytes", dir, maxDirBytes)
		}
	}
	return nil
}

// Pair makes a computer a project of that name, and returns its one token. A
// revoked computer of the same owner and name is paired again, with its history.
func (h *Hub) Pair(ctx context.Context, accountID int64, name string, offer computers.Offer) (c computers.Computer, token string, err error) {
	if err := checkOffer(offer); err != nil {
		return c, "", err
	}
	err = h.Store.DB.Tx(ctx, func(ctx context.Context) error {
		if err := h.Store.Settings.Lock(ctx); err != nil { // as every change of memberships does
			return err
		}
		issued, err := h.Auth.CreateToken(ctx, accountID, tokens.Computer, name)
		if err != nil {
			return err
		}
		c = computers.Computer{AccountID: accountID, Name: name, TokenID: issued.ID, Offer: offer}
		if c.ID, err = h.projectFor(ctx, c); err != nil {
			return err
		}
		if err := h.Store.Computers.Pair(ctx, c); err != nil {
			return err
		}
		if c, err = h.Store.Computers.Get(ctx, c.ID); err != nil {
			return err
		}
		token = issued.Secret
		return h.Store.Audit.Record(ctx, "computer.pair", name, audit.Detail{"id": c.ID, "dirs": offer.Dirs})
	})
	if err == nil {
		h.announce(ctx, c.ID)
	}
	return c, token, err
}

func (h *Hub) projectFor(ctx context.Context, c computers.Computer) (string, error) {
	own, err := h.Store.Computers.List(ctx, c.AccountID)
	if err != nil {
		return "", err
	}
	if i := slices.IndexFunc(own, func(o computers.Computer) bool { return o.Revoked() && strings.EqualFold(o.Name, c.Name) }); i >= 0 {
		return own[i].ID, nil
	}
	if len(own) >= MaxComputers {
		return "", fault.New(fault.Conflict, "computer_limit", "an account can have %d computers: delete the project of one", MaxComputers)
	}
	project, err := h.Store.Projects.Create(ctx, projects.Project{
		Name: c.Name, Kind: string(sdk.ProjectLocal), Path: c.Dirs[0], OwnerID: &c.AccountID,
	}, c.AccountID)
	return project.ID, err
}

// Admit returns the computer of a token, and records what it offers now.
func (h *Hub) Admit(ctx context.Context, tokenID string, offer computers.Offer) (computers.Computer, error) {
	c, err := h.Store.Computers.OfToken(ctx, tokenID)
	if err == nil {
		err = checkOffer(offer)
	}
	if err != nil {
		return c, err
	}
	c.Offer = offer
	return c, h.Store.Computers.SetOffer(ctx, c.ID, offer)
}

// Revoke ends a computer's token, and with it its connection. Its project and
// its usage stay.
func (h *Hub) Revoke(ctx context.Context, c computers.Computer) error {
	if c.Revoked() {
		return nil
	}
	if err := h.Auth.Revoke(ctx, c.AccountID, c.TokenID); err != nil {
		return err
	}
	h.Store.DB.AfterCommit(ctx, func() {
		h.forget(c.ID)
		h.waiting.Hint(c.ID)
	})
	return nil
}
