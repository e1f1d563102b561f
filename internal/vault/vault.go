// Package vault keeps secrets encrypted in the database, under a key that is
// only ever in a file of the instance's home.
package vault

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/secrets"
)

// ErrCorrupt means that a stored secret fails its check. It can be replaced.
var ErrCorrupt = fault.New(fault.Conflict, "secret_unreadable", "a stored secret is damaged: set it again")

// Secrets is a [Vault], or the way to one in another process.
type Secrets interface {
	Get(ctx context.Context, ref secrets.Ref) (string, error)
	Set(ctx context.Context, ref secrets.Ref, value string) error
	Delete(ctx context.Context, ref secrets.Ref) error
}

// Vault reads and writes secrets, inside the context's transaction if any.
type Vault struct {
	store   *secrets.Store
	keyFile string
	problem error

	rotating sync.Mutex
	keys     atomic.Pointer[keyring]
}

// Open loads the key file, and creates it while nothing has been encrypted. A
// missing, wrong or unreadable key is never replaced: the vault then opens
// locked, and [Vault.Problem] says why.
func Open(ctx context.Context, keyFile string, store *secrets.Store) (*Vault, error) {
	used, err := store.KeyIDs(ctx)
	if err != nil {
		return nil, fmt.Errorf("open the vault: %w", err)
	}
	v := &Vault{store: store, keyFile: keyFile}
	ring, err := readKeyring(keyFile)
	switch {
	case errors.Is(err, fs.ErrNotExist) && len(used) == 0:
		if ring, err = ring.withNewKey(keyFile); err != nil {
			return nil, err
		}
	case errors.Is(err, fs.ErrNotExist):
		v.problem = locked("vault_key_missing", "the vault key %s is missing", keyFile)
	case err != nil:
		v.problem = locked("vault_key_unreadable", "the vault key %s cannot be read (%v)", keyFile, err)
	case slices.ContainsFunc(used, func(id string) bool { return ring.index(id) < 0 }):
		v.problem = locked("vault_key_wrong", "the vault key %s is not the one that the secrets were encrypted with", keyFile)
	}
	v.keys.Store(&ring)
	return v, nil
}

func locked(code, format string, args ...any) error {
	return fault.New(fault.Unavailable, code, format+": put the right file back and restart", args...)
}

// Problem says why the vault is locked, or is nil.
func (v *Vault) Problem() error { return v.problem }

// Get returns a secret, or [secrets.ErrNotFound].
func (v *Vault) Get(ctx context.Context, ref secrets.Ref) (string, error) {
	sealed, err := v.store.Get(ctx, ref)
	if err != nil {
		return "", err
	}
	if v.problem != nil {
		return "", v.problem
	}
	value, err := v.keys.Load().open(ref, sealed)
	return string(value), err
}

// Set adds or replaces a secret.
func (v *Vault) Set(ctx context.Context, ref secrets.Ref, value string) error {
	if v.problem != nil {
		return v.problem
	}
	return v.store.Set(ctx, ref, v.keys.Load().seal(ref, []byte(value)))
}

// Delete removes a secret. It works while the vault is locked.
func (v *Vault) Delete(ctx context.Context, ref secrets.Ref) error { return v.store.Delete(ctx, ref) }

// Rotation counts the secrets that [Vault.Rotate] met.
type Rotation struct {
	Resealed int
	// Damaged ones cannot be opened, and stay as they are.
	Damaged int
}

// Rotate encrypts every secret under a new key. The file keeps the older keys,
// so that a crash at any point loses nothing and earlier backups still open.
func (v *Vault) Rotate(ctx context.Context) (done Rotation, err error) {
	if v.problem != nil {
		return done, v.problem
	}
	v.rotating.Lock()
	defer v.rotating.Unlock()
	ring, err := v.keys.Load().withNewKey(v.keyFile)
	if err != nil {
		return done, err
	}
	v.keys.Store(&ring)
	older, err := v.store.NotUnderKey(ctx, ring[0].id)
	if err != nil {
		return done, err
	}
	for ref, sealed := range older {
		value, err := ring.open(ref, sealed)
		if err != nil {
			done.Damaged++
			continue
		}
		replaced, err := v.store.Reseal(ctx, ref, sealed, ring.seal(ref, value))
		if err != nil {
			return done, err
		} else if replaced {
			done.Resealed++
		}
	}
	return done, nil
}
