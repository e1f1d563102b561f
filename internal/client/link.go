package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/elowend/elowen/internal/api/contract"
)

// callTimeout bounds a request that the daemon answers by itself.
const callTimeout = 30 * time.Second

// ErrNoDaemon means that there is no daemon to be found.
var ErrNoDaemon = errors.New("no daemon is running")

// Link reaches a daemon across its restarts.
type Link struct {
	// Find is asked before each request, because a restart can change the port.
	Find func() (*Client, error)
	// Patience is how long the daemon may stay away. Zero is for ever.
	Patience time.Duration
	// Away, if set, is told once of each absence.
	Away func(cause error)
}

// Ask runs requests that should be answered quickly.
func (l Link) Ask(ctx context.Context, requests func(context.Context, *Client) error) error {
	c, err := l.Find()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if err = requests(ctx, c); errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%w at %s: it did not answer in time", ErrUnreachable, c.URL)
	}
	return err
}

// Call is one [Client.Call] that should be answered quickly.
func (l Link) Call(ctx context.Context, method, path string, in, out any) error {
	return l.Ask(ctx, func(ctx context.Context, c *Client) error { return c.Call(ctx, method, path, in, out) })
}

// Fetch returns every item of a list.
func Fetch[T any](ctx context.Context, l Link, path string) (items []T, err error) {
	err = l.Ask(ctx, func(ctx context.Context, c *Client) error {
		items, err = All[T](ctx, c, path)
		return err
	})
	return items, err
}

// Persist repeats an attempt while the daemon or its database is away. The
// attempt must be safe to repeat.
func (l Link) Persist(ctx context.Context, attempt func() error) error {
	const longestDelay = 500 * time.Millisecond
	began := time.Now()
	for delay, told := 20*time.Millisecond, false; ; delay, told = min(2*delay, longestDelay), true {
		err := attempt()
		if !IsPassing(err) || ctx.Err() != nil {
			return err
		}
		if l.Patience > 0 && time.Since(began) > l.Patience {
			return fmt.Errorf("gave up after %s; accepted work goes on when the daemon returns: %w", l.Patience, err)
		}
		if !told && l.Away != nil {
			l.Away(err)
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Feed is an event stream that resumes after a break, with no gap or repeat
// among its committed events.
type Feed struct {
	link   Link
	path   string
	stream *Stream
	lastID string
}

// Follow returns the feed at path. Its first Next opens it.
func (l Link) Follow(path string) *Feed { return &Feed{link: l, path: path} }

// Next waits for an event, from a new stream if the last has ended.
func (f *Feed) Next(ctx context.Context) (event Event, err error) {
	err = f.link.Persist(ctx, func() error {
		if f.stream == nil {
			c, err := f.link.Find()
			if err != nil {
				return err
			}
			if f.stream, err = c.Stream(ctx, f.path, f.lastID); err != nil {
				return err
			}
		}
		if event, err = f.stream.Next(); err != nil {
			f.Close()
		}
		return err
	})
	if event.ID != "" {
		f.lastID = event.ID
	}
	return event, err
}

// Close ends the open stream, if there is one.
func (f *Feed) Close() {
	if f.stream != nil {
		f.stream.Close()
		f.stream = nil
	}
}

// Route joins the parts of a path, so that no id can name another route.
func Route(parts ...string) string {
	var path string
	for _, part := range parts {
		path += "/" + url.PathEscape(part)
	}
	return path
}

// IsPassing reports whether a restart could cause err. A proxy in front of a
// daemon that is away answers 502 or 504.
func IsPassing(err error) bool {
	if problem, ok := errors.AsType[*contract.Problem](err); ok {
		return problem.Status >= http.StatusBadGateway && problem.Status <= http.StatusGatewayTimeout
	}
	return errors.Is(err, ErrUnreachable) || errors.Is(err, ErrNoDaemon)
}

// HasStatus reports whether err is a refusal with this HTTP status.
func HasStatus(err error, status int) bool {
	problem, ok := errors.AsType[*contract.Problem](err)
	return ok && problem.Status == status
}

// HasCode reports whether err is a refusal with this code.
func HasCode(err error, code string) bool {
	problem, ok := errors.AsType[*contract.Problem](err)
	return ok && problem.Code == code
}

// Answer closes a wait. That it was closed already is no error: the
// conversation's events say how.
func (l Link) Answer(ctx context.Context, waitID string, answer contract.WaitAnswer) error {
	err := l.Persist(ctx, func() error { return l.Call(ctx, http.MethodPost, Route("waits", waitID, "answer"), answer, nil) })
	if HasStatus(err, http.StatusConflict) || HasStatus(err, http.StatusNotFound) {
		return nil
	}
	return err
}
