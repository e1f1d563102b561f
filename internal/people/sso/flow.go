package sso

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"time"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/accounts"
)

// FlowLifetime is how long each stage of a sign-in may take.
const FlowLifetime = 10 * time.Minute

var errBadFlow = fault.New(fault.Unauthenticated, "invalid_sso_state", "this sign-in has expired, or was begun in another browser: begin again")

// flow is a sign-in under way. The browser keeps it, sealed, so anonymous
// callers cost the daemon no memory.
type flow struct {
	Expires time.Time

	Issuer, State, Nonce, Verifier string
	// LinkFor is the hash of the token of someone who is linking an identity.
	LinkFor []byte

	// Vouched replaces the rest once only a second factor is missing.
	Vouched *accounts.Identity
}

func newSealer() (cipher.AEAD, error) {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // never fails
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func (s *Service) seal(f flow) (string, error) {
	f.Expires = s.auth.Now().Add(FlowLifetime)
	text, err := json.Marshal(f)
	return base64.RawURLEncoding.EncodeToString(s.sealer.Seal(nil, nil, text, nil)), err
}

func (s *Service) open(sealed string) (f flow, err error) {
	data, err := base64.RawURLEncoding.DecodeString(sealed)
	if err == nil {
		data, err = s.sealer.Open(nil, nil, data, nil)
	}
	if err != nil || json.Unmarshal(data, &f) != nil || !s.auth.Now().Before(f.Expires) {
		return flow{}, errBadFlow
	}
	return f, nil
}
