package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"github.com/elowend/elowen/internal/fault"
)

const (
	minPasswordRunes = 8
	maxPasswordBytes = 1024

	// OWASP's least for Argon2id: 19 MiB, two passes, one lane.
	argonMemoryKiB = 19 << 10
	argonPasses    = 2
	argonLanes     = 1
	saltBytes      = 16
	hashBytes      = 32

	parametersFormat = "m=%d,t=%d,p=%d"
)

var errBadHash = errors.New("the stored password hash is malformed")

// HashPassword returns an Argon2id hash in PHC string form.
func (s *Service) HashPassword(ctx context.Context, password string) (string, error) {
	if utf8.RuneCountInString(password) < minPasswordRunes || len(password) > maxPasswordBytes {
		return "", fault.New(fault.Invalid, "invalid_password", "a password has at least %d characters, and at most %d bytes", minPasswordRunes, maxPasswordBytes)
	}
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // never fails
	hash, err := s.derive(ctx, password, salt, argonMemoryKiB, argonPasses, argonLanes)
	encode := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf("$argon2id$v=%d$"+parametersFormat+"$%s$%s", argon2.Version, argonMemoryKiB, argonPasses, argonLanes, encode(salt), encode(hash)), err
}

// passwordMatches takes as long for an account without a hash as for one with.
func (s *Service) passwordMatches(ctx context.Context, stored, password string) (bool, error) {
	if stored == "" {
		_, err := s.derive(ctx, password, make([]byte, saltBytes), argonMemoryKiB, argonPasses, argonLanes)
		return false, err
	}
	fields := strings.Split(stored, "$")
	if len(fields) != 6 || fields[1] != "argon2id" {
		return false, errBadHash
	}
	var memory, passes uint32
	var lanes uint8
	_, scanErr := fmt.Sscanf(fields[3], parametersFormat, &memory, &passes, &lanes)
	salt, saltErr := base64.RawStdEncoding.DecodeString(fields[4])
	want, hashErr := base64.RawStdEncoding.DecodeString(fields[5])
	if errors.Join(scanErr, saltErr, hashErr) != nil || passes == 0 || lanes == 0 {
		return false, errBadHash
	}
	got, err := s.derive(ctx, password, salt, memory, passes, lanes)
	return err == nil && subtle.ConstantTimeCompare(got, want) == 1, err
}

// derive waits its turn, so that a flood of logins cannot exhaust memory.
func (s *Service) derive(ctx context.Context, password string, salt []byte, memory, passes uint32, lanes uint8) ([]byte, error) {
	select {
	case s.hashing <- struct{}{}:
		defer func() { <-s.hashing }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// Keyboards differ in how they compose accents.
	return argon2.IDKey(norm.NFKC.Bytes([]byte(password)), salt, passes, memory, lanes, hashBytes), nil
}
