package vault

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/elowend/elowen/internal/home"
	"github.com/elowend/elowen/internal/store/secrets"
)

const keySize = 32

// key is one AES-256-GCM key. Its id is a hash, which gives nothing away.
type key struct {
	id   string
	raw  []byte
	aead cipher.AEAD
}

func newKey(raw []byte) (key, error) {
	block, err := aes.NewCipher(raw)
	if err != nil {
		return key{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	sum := sha256.Sum256(append([]byte("elowen vault key id\x00"), raw...))
	return key{id: hex.EncodeToString(sum[:8]), raw: raw, aead: aead}, err
}

// keyring is the content of a key file: one key a line, in hex, the one for
// writing first.
type keyring []key

func readKeyring(path string) (keyring, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var ring keyring
	for line := range strings.FieldsSeq(strings.TrimPrefix(string(data), "\uFEFF")) {
		raw, err := hex.DecodeString(line)
		if err != nil || len(raw) != keySize {
			return nil, errors.New("a line is not 64 hexadecimal digits")
		}
		k, err := newKey(raw)
		if err != nil {
			return nil, err
		}
		ring = append(ring, k)
	}
	if len(ring) == 0 {
		return nil, errors.New("it is empty")
	}
	return ring, nil
}

// withNewKey returns the ring with a fresh key in front, once that is on disk.
func (r keyring) withNewKey(path string) (keyring, error) {
	raw := make([]byte, keySize)
	_, _ = rand.Read(raw) // never fails
	fresh, err := newKey(raw)
	if err != nil {
		return nil, err
	}
	ring := append(keyring{fresh}, r...)
	var file []byte
	for _, k := range ring {
		file = fmt.Appendf(file, "%x\n", k.raw)
	}
	return ring, home.WriteFile(path, file)
}

func (r keyring) index(id string) int {
	return slices.IndexFunc(r, func(k key) bool { return k.id == id })
}

func (r keyring) seal(ref secrets.Ref, value []byte) secrets.Sealed {
	return secrets.Sealed{KeyID: r[0].id, Bytes: r[0].aead.Seal(nil, nil, value, binding(ref))}
}

func (r keyring) open(ref secrets.Ref, sealed secrets.Sealed) ([]byte, error) {
	if i := r.index(sealed.KeyID); i >= 0 {
		if value, err := r[i].aead.Open(nil, nil, sealed.Bytes, binding(ref)); err == nil {
			return value, nil
		}
	}
	return nil, ErrCorrupt
}

// binding ties a ciphertext to its place, so that a copied row does not open.
func binding(ref secrets.Ref) []byte {
	return fmt.Appendf(nil, "%d:%s,%d,%s", len(ref.Scope), ref.Scope, ref.AccountID, ref.Name)
}
