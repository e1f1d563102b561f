package provider

import (
	"strings"
	"time"
	"unicode"
)

// ErrorKind says what can be done about an [Error].
type ErrorKind string

// The kinds of failure.
const (
	KindTransient   ErrorKind = "transient"   // 408, 5xx, overload, a broken or silent stream
	KindRateLimit   ErrorKind = "rate_limit"  // too many requests for now
	KindAuth        ErrorKind = "auth"        // the key is wrong or lacks permission
	KindQuota       ErrorKind = "quota"       // the account has no credit
	KindModel       ErrorKind = "model"       // the model is unknown
	KindOverflow    ErrorKind = "overflow"    // the request exceeds the context window
	KindUnreachable ErrorKind = "unreachable" // no connection could be made
	KindInvalid     ErrorKind = "invalid"     // anything else that a retry will not mend
)

// Error is a failed request.
type Error struct {
	Kind ErrorKind
	// Status is the HTTP status, or the one that an error inside a stream
	// stands for. It is zero when there was none.
	Status int
	// Message names the cause for a person. From a [Client] it is one line of
	// bounded length that holds no credential.
	Message string
	// RetryAfter is nil unless the provider said how long to wait.
	RetryAfter *time.Duration
}

func (e *Error) Error() string { return e.Message }

// Retryable reports whether the same request may succeed later.
func (e *Error) Retryable() bool {
	return e.Kind == KindTransient || e.Kind == KindRateLimit || e.Kind == KindUnreachable
}

// tidy makes the message fit to store and to show.
func (e *Error) tidy(secrets []string) {
	const (
		maxMessage = 600
		// Anything shorter is a placeholder, and a part of ordinary words.
		minSecret = 4
	)
	for _, secret := range secrets {
		if len(secret) >= minSecret {
			e.Message = strings.ReplaceAll(e.Message, secret, "[redacted]")
		}
	}
	words := strings.FieldsFunc(e.Message, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	if e.Message = strings.Join(words, " "); len(e.Message) > maxMessage {
		e.Message = e.Message[:maxMessage] + "…"
	}
	e.Message = strings.ToValidUTF8(e.Message, "")
}
