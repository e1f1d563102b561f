package vault_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/secrets"
	"github.com/elowend/elowen/internal/testkit/pgtest"
	"github.com/elowend/elowen/internal/vault"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var ref = secrets.Ref{Scope: "plugin", Name: "token"}

func withSecret(t *testing.T) (v *vault.Vault, store *secrets.Store, keyFile string) {
	store, keyFile = secrets.New(pgtest.Open(t)), filepath.Join(t.TempDir(), "vault.key")
	v, err := vault.Open(t.Context(), keyFile, store)
	require.NoError(t, err)
	require.NoError(t, v.Set(t.Context(), ref, "plain text"))
	return v, store, keyFile
}

func TestASecretOpensOnlyInItsOwnPlace(t *testing.T) {
	t.Parallel()
	v, store, keyFile := withSecret(t)
	sealed, err := store.Get(t.Context(), ref)
	require.NoError(t, err)
	assert.NotContains(t, string(sealed.Bytes), "plain text")
	info, err := os.Stat(keyFile)
	require.NoError(t, err)
	assert.EqualValues(t, 0o600, info.Mode())

	other := secrets.Ref{Scope: "other", Name: ref.Name}
	require.NoError(t, store.Set(t.Context(), other, sealed))
	_, err = v.Get(t.Context(), other)
	assert.ErrorIs(t, err, vault.ErrCorrupt)
	require.NoError(t, v.Set(t.Context(), other, "replaced"))
	value, err := v.Get(t.Context(), other)
	require.NoError(t, err)
	assert.Equal(t, "replaced", value)
}

func TestABadKeyIsNamedAndNeverReplaced(t *testing.T) {
	t.Parallel()
	_, store, keyFile := withSecret(t)
	right, err := os.ReadFile(keyFile)
	require.NoError(t, err)
	for content, code := range map[string]string{"": "vault_key_missing", "nonsense": "vault_key_unreadable", strings.Repeat("ab", 32): "vault_key_wrong"} {
		require.NoError(t, os.RemoveAll(keyFile))
		if content != "" {
			require.NoError(t, os.WriteFile(keyFile, []byte(content), 0o600))
		}
		v, err := vault.Open(t.Context(), keyFile, store)
		require.NoError(t, err)
		_, err = v.Get(t.Context(), ref)
		assert.Equal(t, code, fault.From(err).Code)
		assert.Equal(t, code, fault.From(v.Set(t.Context(), ref, "new")).Code)
		after, _ := os.ReadFile(keyFile)
		assert.Equal(t, content, string(after))
	}

	saved := "\uFEFF" + strings.ToUpper(strings.TrimSpace(string(right))) + "\r\n"
	require.NoError(t, os.WriteFile(keyFile, []byte(saved), 0o600))
	v, err := vault.Open(t.Context(), keyFile, store)
	require.NoError(t, err)
	value, err := v.Get(t.Context(), ref)
	require.NoError(t, err)
	assert.Equal(t, "plain text", value)
}

func TestAfterRotationOnlyTheNewKeyIsNeeded(t *testing.T) {
	t.Parallel()
	v, store, keyFile := withSecret(t)
	old, err := os.ReadFile(keyFile)
	require.NoError(t, err)

	done, err := v.Rotate(t.Context())
	require.NoError(t, err)
	assert.Equal(t, vault.Rotation{Resealed: 1}, done)

	both, err := os.ReadFile(keyFile)
	require.NoError(t, err)
	fresh, kept := strings.CutSuffix(string(both), string(old))
	require.True(t, kept, "earlier backups still open")
	for content, opens := range map[string]bool{fresh: true, string(old): false} {
		require.NoError(t, os.WriteFile(keyFile, []byte(content), 0o600))
		v, err := vault.Open(t.Context(), keyFile, store)
		require.NoError(t, err)
		value, _ := v.Get(t.Context(), ref)
		assert.Equal(t, opens, value == "plain text")
	}
}

func TestRotationLeavesADamagedSecretAsItIs(t *testing.T) {
	t.Parallel()
	v, store, _ := withSecret(t)
	damaged, err := store.Get(t.Context(), ref)
	require.NoError(t, err)
	damaged.Bytes[0]++
	require.NoError(t, store.Set(t.Context(), ref, damaged))

	done, err := v.Rotate(t.Context())
	require.NoError(t, err)
	assert.Equal(t, vault.Rotation{Damaged: 1}, done)
	after, err := store.Get(t.Context(), ref)
	require.NoError(t, err)
	assert.Equal(t, damaged, after)
}
