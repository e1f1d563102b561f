package auth

import (
	"context"
	"hash/maphash"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/elowend/elowen/internal/fault"
)

// The wrong guesses that are allowed in a window, which the first of them opens.
const (
	GuessesPerName    = 10
	GuessesPerAddress = 50
	GuessWindow       = 15 * time.Minute
)

// maxTallies is about as many passwords as can be hashed in a window.
const maxTallies = 1 << 16

// LimitedError refuses a guess, right or wrong, after too many wrong ones.
type LimitedError struct {
	// Seconds is how long to wait.
	Seconds int
}

func (e *LimitedError) Error() string { return e.Unwrap().Error() }

// Unwrap returns the fault.
func (e *LimitedError) Unwrap() error {
	return fault.New(fault.Limited, "too_many_guesses", "there have been too many wrong attempts: try again in %d seconds", e.Seconds)
}

// limiter counts wrong guesses. One that is still being checked holds a place,
// so guessing in parallel gains nothing.
type limiter struct {
	now  func() time.Time
	seed maphash.Seed

	mu               sync.Mutex
	names, addresses tallies
	// settled is closed and replaced whenever a check ends.
	settled chan struct{}
}

// tallies are apart for names and addresses, so that a flood of one cannot push
// out the other.
type tallies struct {
	limit, capacity int
	byKey           map[uint64]*tally
}

type tally struct {
	wrong, checking int
	until           time.Time
}

// place is where one tally is kept.
type place struct {
	*tallies
	key uint64
}

func newLimiter(now func() time.Time, capacity int) *limiter {
	return &limiter{
		now: now, seed: maphash.MakeSeed(), settled: make(chan struct{}),
		names:     tallies{GuessesPerName, capacity, map[uint64]*tally{}},
		addresses: tallies{GuessesPerAddress, capacity, map[uint64]*tally{}},
	}
}

// begin admits a guess, whose outcome the caller must settle. While the places
// that are left are held it waits, because those guesses may prove right.
func (l *limiter) begin(ctx context.Context, name, address string) (settle func(wrong bool), err error) {
	places := []place{{&l.addresses, maphash.String(l.seed, network(address))}}
	if name != "" {
		places = append(places, place{&l.names, maphash.String(l.seed, strings.ToLower(name))})
	}
	for {
		retry, err := l.hold(places)
		if err != nil {
			return nil, err
		} else if retry == nil {
			return func(wrong bool) { l.settle(places, wrong) }, nil
		}
		select {
		case <-retry:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (l *limiter) hold(places []place) (retry <-chan struct{}, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now, wait := l.now(), time.Duration(0)
	for _, p := range places {
		switch t := p.byKey[p.key]; {
		case t == nil:
		case t.count(now) >= p.limit:
			wait = max(wait, t.until.Sub(now))
		case t.count(now)+t.checking >= p.limit:
			retry = l.settled
		}
	}
	if wait > 0 {
		return nil, &LimitedError{Seconds: int((wait + time.Second - 1) / time.Second)}
	} else if retry != nil {
		return retry, nil
	}
	for _, p := range places {
		if p.byKey[p.key] == nil {
			p.makeRoom(now)
			p.byKey[p.key] = new(tally)
		}
		p.byKey[p.key].checking++
	}
	return nil, nil
}

func (l *limiter) settle(places []place, wrong bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := l.now()
	for _, p := range places {
		t := p.byKey[p.key]
		t.checking--
		if t.wrong = t.count(now); wrong {
			if t.wrong++; t.wrong == 1 {
				t.until = now.Add(GuessWindow)
			}
		}
		if t.wrong == 0 && t.checking == 0 {
			delete(p.byKey, p.key)
		}
	}
	close(l.settled)
	l.settled = make(chan struct{})
}

// count returns the wrong guesses of the open window.
func (t *tally) count(now time.Time) int {
	if now.Before(t.until) {
		return t.wrong
	}
	return 0
}

// makeRoom drops what has expired from a full table, or else the lowest tally.
func (ts *tallies) makeRoom(now time.Time) {
	if len(ts.byKey) < ts.capacity {
		return
	}
	var lowest *tally
	var lowestKey uint64
	for key, t := range ts.byKey {
		switch {
		case t.checking > 0:
		case t.count(now) == 0:
			delete(ts.byKey, key)
		case lowest == nil || t.wrong < lowest.wrong:
			lowest, lowestKey = t, key
		}
	}
	if lowest != nil && len(ts.byKey) >= ts.capacity {
		delete(ts.byKey, lowestKey)
	}
}

// network is an IPv6 address's /64, all of which one machine commonly has.
func network(address string) string {
	ip, err := netip.ParseAddr(address)
	if err != nil {
		return address
	}
	if ip = ip.Unmap(); ip.Is4() {
		return ip.String()
	}
	return netip.PrefixFrom(ip, 64).Masked().String()
}
