package auth

import (
	"crypto/rand"
	"maps"
	"sync"
	"time"

	"github.com/elowend/elowen/internal/events"
	"github.com/elowend/elowen/internal/fault"
)

// TicketLifetime is how long a ticket can wait to be used.
const TicketLifetime = 30 * time.Second

const maxOpenTickets = 100

var (
	errBadTicket      = fault.New(fault.Unauthenticated, "invalid_ticket", "the ticket is wrong, used, expired or for another socket: ask for a new one")
	errTooManyTickets = fault.New(fault.Limited, "too_many_tickets", "an account can have %d unused tickets", maxOpenTickets)
)

// ticket opens one WebSocket, for which a browser cannot send a header.
type ticket struct {
	who     Identity
	path    string
	expires time.Time
}

// ticketBook holds tickets by their hash, in memory alone.
type ticketBook struct {
	mu   sync.Mutex
	open map[string]ticket
}

// IssueTicket returns a ticket with which the caller can open the socket at a path.
func (s *Service) IssueTicket(who Identity, path string) (string, error) {
	s.tickets.mu.Lock()
	defer s.tickets.mu.Unlock()
	now, held := s.Now(), 0
	for key, t := range s.tickets.open {
		if !now.Before(t.expires) {
			delete(s.tickets.open, key)
		} else if t.who.AccountID == who.AccountID {
			held++
		}
	}
	if held >= maxOpenTickets {
		return "", errTooManyTickets
	}
	secret := rand.Text()
	s.tickets.open[string(hash(secret))] = ticket{who: who, path: path, expires: now.Add(TicketLifetime)}
	return secret, nil
}

// RedeemTicket spends a ticket. It returns who asked for it, and a subscription
// to their revocations that no ended login can have slipped past. The caller
// must close that, and [Service.Recheck] the identity.
func (s *Service) RedeemTicket(secret, path string) (Identity, *events.Subscription, error) {
	s.tickets.mu.Lock()
	defer s.tickets.mu.Unlock()
	key := string(hash(secret))
	t, found := s.tickets.open[key]
	delete(s.tickets.open, key)
	if !found || t.path != path || !s.Now().Before(t.expires) {
		return Identity{}, nil, errBadTicket
	}
	return t.who, s.Events.Subscribe(events.Credentials(t.who.AccountID)), nil
}

func (b *ticketBook) void(accountID int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.DeleteFunc(b.open, func(_ string, t ticket) bool { return t.who.AccountID == accountID })
}
