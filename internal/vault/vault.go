// Package vault keeps secrets encrypted in the database, under a key that is
// only ever in a file of the instance's home.
package vault

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/secrets"
)

// ErrCorrupt means that a stored secret fails its check. It can be replaced.
var ErrCorrupt = fault.New(fault.Conflict, "secret_unreadable", "a stored secret is damaged: set it again")

// Vault reads and writes secrets, inside the context's transaction if any.
type Vault struct {
	store   *secrets.Store
	keys    []key
	problem error
}

// Open loads the key file, and creates it while nothing has been encrypted. A
// missing, wrong or unreadable key is never replaced: the vault then opens
// locked, and [Vault.Problem] says why.
func Open(ctx context.Context, keyFile string, store *secrets.Store) (*Vault, error) {
	used, err := store.KeyIDs(ctx)
	if err != nil {
		return nil, fmt.Errorf("open the vault: %w", err)
	}
	v := &Vault{store: store}
	v.keys, err = readKeys(keyFile)
	switch {
	case errors.Is(err, fs.ErrNotExist) && len(used) == 0:
		v.keys, err = createKeyFile(keyFile)
		return v, err
	case errors.Is(err, fs.ErrNotExist):
		v.problem = locked("vault_key_missing", "the vault key %s is missing", keyFile)
	case err != nil:
		v.problem = locked("vault_key_unreadable", "the vault key %s cannot be read (%v)", keyFile, err)
	case slices.ContainsFunc(used, func(id string) bool { return v.key(id) == nil }):
		v.problem = locked("vault_key_wrong", "the vault key %s is not the one that the secrets were encrypted with", keyFile)
	}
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
	k := v.key(sealed.KeyID)
	if k == nil {
		return "", ErrCorrupt
	}
	value, err := k.aead.Open(nil, nil, sealed.Bytes, binding(ref))
	if err != nil {
		return "", ErrCorrupt
	}
	return string(value), nil
}

// Set adds or replaces a secret.
func (v *Vault) Set(ctx context.Context, ref secrets.Ref, value string) error {
	if v.problem != nil {
		return v.problem
	}
	k := v.keys[0]
	return v.store.Set(ctx, ref, secrets.Sealed{KeyID: k.id, Bytes: k.aead.Seal(nil, nil, []byte(value), binding(ref))})
}

// Delete removes a secret. It works while the vault is locked.
func (v *Vault) Delete(ctx context.Context, ref secrets.Ref) error { return v.store.Delete(ctx, ref) }

func (v *Vault) key(id string) *key {
	if i := slices.IndexFunc(v.keys, func(k key) bool { return k.id == id }); i >= 0 {
		return &v.keys[i]
	}
	return nil
}

// binding ties a ciphertext to its place, so that a copied row does not open.
func binding(ref secrets.Ref) []byte {
	return fmt.Appendf(nil, "%d:%s,%d,%s", len(ref.Scope), ref.Scope, ref.AccountID, ref.Name)
}
