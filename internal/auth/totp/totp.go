// Package totp makes and checks the one-time codes of RFC 6238: SHA-1, six
// digits, 30 seconds. None of its errors quotes a secret or a code.
package totp

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base32"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/hotp"

	"github.com/elowend/elowen/internal/fault"
)

// Period is the length of a time step.
const Period = 30 * time.Second

const (
	secretBytes   = 20
	secretLength  = 32
	digits        = 6
	maxLabelRunes = 120
)

var (
	// ErrMalformedSecret means that no code can be checked.
	ErrMalformedSecret = fault.New(fault.Conflict, "totp_secret_unreadable",
		"the stored two-factor secret is damaged: use a recovery code, or have an administrator reset it")
	// ErrEmptyLabel refuses a name that an authenticator app could not show.
	ErrEmptyLabel = fault.New(fault.Invalid, "invalid_totp_label", "the brand setting and the username each need a visible character other than a colon")
)

// NewSecret returns 20 random bytes as 32 Base32 characters.
func NewSecret() string {
	secret := make([]byte, secretBytes)
	_, _ = rand.Read(secret) // never fails
	return base32.StdEncoding.EncodeToString(secret)
}

// Step returns the time step of a moment.
func Step(at time.Time) int64 { return at.Unix() / int64(Period/time.Second) }

// Code returns the code of a time step.
func Code(secret string, step int64) (string, error) {
	// The library would mend a short or lower-case secret, and take an empty one.
	if key, err := base32.StdEncoding.DecodeString(secret); err != nil || len(secret) != secretLength || len(key) != secretBytes {
		return "", ErrMalformedSecret
	}
	return hotp.GenerateCodeCustom(secret, uint64(step), hotp.ValidateOpts{Digits: otp.DigitsSix, Algorithm: otp.AlgorithmSHA1})
}

// IsCode reports whether text is exactly six ASCII digits.
func IsCode(text string) bool { return len(text) == digits && strings.Trim(text, "0123456789") == "" }

// Match compares a code with those of the previous, current and next step, all
// in constant time. It returns the highest step that matches. The caller accepts
// it only above the last step that it accepted.
func Match(secret, code string, now time.Time) (step int64, found bool, err error) {
	var matched, offset int
	previous := Step(now) - 1
	for n := range 3 {
		want, err := Code(secret, previous+int64(n))
		if err != nil {
			return 0, false, err
		}
		same := subtle.ConstantTimeCompare([]byte(want), []byte(code))
		matched, offset = matched|same, subtle.ConstantTimeSelect(same, n, offset)
	}
	return previous + int64(offset), matched == 1, nil
}

// URI returns what an authenticator app reads from a QR code.
func URI(issuer, account, secret string) (string, error) {
	if issuer, account = label(issuer), label(account); issuer == "" || account == "" {
		return "", ErrEmptyLabel
	}
	return "otpauth://totp/" + issuer + ":" + account + "?secret=" + secret + "&issuer=" + issuer + "&algorithm=SHA1&digits=6&period=30", nil
}

// label cleans and escapes a name. Some apps would show the + of a form's
// encoding as it is.
func label(text string) string {
	runes := []rune(strings.TrimSpace(strings.Map(func(c rune) rune {
		if c == ':' || unicode.In(c, unicode.Cc, unicode.Cf) {
			return ' '
		}
		return c
	}, text)))
	return strings.ReplaceAll(url.QueryEscape(string(runes[:min(len(runes), maxLabelRunes)])), "+", "%20")
}
