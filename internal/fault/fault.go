// Package fault gives the errors that a caller can act on a stable code and a
// message that is safe to show. Any other error is an internal one.
package fault

import (
	"errors"
	"fmt"
)

// Kind says what a caller can do about an [Error].
type Kind int

// The kinds of fault.
const (
	Invalid         Kind = iota + 1 // change the input
	Unauthenticated                 // log in
	Forbidden                       // ask for the right
	NotFound                        // it is absent, or another account's
	Conflict                        // the state does not allow it
	TooLarge                        // send less
	Limited                         // try later
	Upstream                        // an outside service failed
	Unavailable                     // the instance cannot take it now
)

// Error is a refusal with its cause.
type Error struct {
	Kind    Kind
	Code    string
	Message string
}

// New returns a fault with a formatted message.
func New(kind Kind, code, format string, args ...any) *Error {
	return &Error{Kind: kind, Code: code, Message: fmt.Sprintf(format, args...)}
}

// From returns the fault in an error's chain, or nil.
func From(err error) *Error {
	found, _ := errors.AsType[*Error](err)
	return found
}

func (e *Error) Error() string { return e.Message }

// Is matches faults by code.
func (e *Error) Is(target error) bool {
	other, ok := target.(*Error)
	return ok && other.Code == e.Code
}
