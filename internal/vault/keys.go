package vault

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"strings"

	"github.com/elowend/elowen/internal/home"
)

const keySize = 32

// key is one AES-256-GCM key. Its id is a hash, which gives nothing away.
type key struct {
	id   string
	aead cipher.AEAD
}

func newKey(raw []byte) (key, error) {
	block, err := aes.NewCipher(raw)
	if err != nil {
		return key{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	sum := sha256.Sum256(append([]byte("elowen vault key id\x00"), raw...))
	return key{id: hex.EncodeToString(sum[:8]), aead: aead}, err
}

// readKeys reads a key file: one key a line, in hex, the one for writing first.
func readKeys(path string) ([]key, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var keys []key
	for line := range strings.FieldsSeq(strings.TrimPrefix(string(data), "\uFEFF")) {
		raw, err := hex.DecodeString(line)
		if err != nil || len(raw) != keySize {
			return nil, errors.New("a line is not 64 hexadecimal digits")
		}
		k, err := newKey(raw)
		if err != nil {
			return nil, err
		}
		keys = append(keys, k)
	}
	if len(keys) == 0 {
		return nil, errors.New("it is empty")
	}
	return keys, nil
}

func createKeyFile(path string) ([]key, error) {
	raw := make([]byte, keySize)
	_, _ = rand.Read(raw) // never fails
	if err := home.WriteFile(path, []byte(hex.EncodeToString(raw)+"\n")); err != nil {
		return nil, err
	}
	return readKeys(path)
}
