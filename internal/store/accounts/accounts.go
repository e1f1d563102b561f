// Package accounts stores the people and chatbots that use the instance.
package accounts

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/accounts/internal/query"
)

var (
	// ErrNotFound means that there is no such account.
	ErrNotFound = fault.New(fault.NotFound, "account_not_found", "there is no such account")
	// ErrUsernameTaken refuses a name that an account has, in any letter case.
	ErrUsernameTaken = fault.New(fault.Conflict, "username_taken", "an account with that username exists already")
	// ErrStale refuses a write that was based on an older revision.
	ErrStale = fault.New(fault.Conflict, "stale_revision", "the account has changed since it was read: read it again")
)

// Kind says who is behind an account.
type Kind string

// The kinds of account.
const (
	Person  Kind = "person"
	Chatbot Kind = "chatbot" // serves visitors for a plugin, and never logs in
)

// Standing is what an account's turns may do, and under which settings. The
// zero value may do nothing.
type Standing struct {
	Admin   bool
	Tools   []string
	Plugins []string
	// PresetSettings and Settings are JSON objects, the second being the
	// person's own. Either may be damaged.
	PresetSettings string
	Settings       string
}

// Account is one person or chatbot.
type Account struct {
	ID       int64
	Username string
	Kind     Kind
	Disabled bool
	Revision int64
	// PasswordHash is empty for an account without a password.
	PasswordHash string
	Standing
	Models []string
	// MonthlyCap is in micro-dollars, and nil for none.
	MonthlyCap *int64
	// PresetID is empty for an account that follows no preset.
	PresetID         string
	SettingsRevision int64
	Instructions     string
	CreatedAt        time.Time
}

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// Create adds an account.
func (s *Store) Create(ctx context.Context, a Account) (Account, error) {
	row, err := s.q.Create(ctx, query.CreateParams{
		Username: a.Username, Kind: string(cmp.Or(a.Kind, Person)), Admin: a.Admin, PasswordHash: a.PasswordHash,
		Tools: list(a.Tools), Plugins: list(a.Plugins), Models: list(a.Models), MonthlyCap: a.MonthlyCap,
		PresetID: a.PresetID, PresetSettings: cmp.Or(a.PresetSettings, "{}"),
	})
	if db.Constraint(err) == "accounts_username" {
		return Account{}, ErrUsernameTaken
	}
	return one(row, err)
}

// Get returns an account by id.
func (s *Store) Get(ctx context.Context, id int64) (Account, error) { return one(s.q.Get(ctx, id)) }

// Lock returns an account, which no one else can change until the transaction ends.
func (s *Store) Lock(ctx context.Context, id int64) (Account, error) { return one(s.q.Lock(ctx, id)) }

// Hold keeps an account from being deleted until the transaction ends. One that
// will refer to the account calls it before locking a conversation.
func (s *Store) Hold(ctx context.Context, id int64) error {
	_, err := s.q.Hold(ctx, id)
	if db.IsNoRows(err) {
		return ErrNotFound
	}
	return err
}

// GetByUsername returns an account by name, in any letter case.
func (s *Store) GetByUsername(ctx context.Context, username string) (Account, error) {
	return one(s.q.GetByUsername(ctx, username))
}

// FirstAdmin returns the oldest administrator who is not disabled.
func (s *Store) FirstAdmin(ctx context.Context) (Account, error) { return one(s.q.FirstAdmin(ctx)) }

// List returns accounts by id, after the given one. A limit of zero is none.
func (s *Store) List(ctx context.Context, after int64, limit int) ([]Account, error) {
	rows, err := s.q.List(ctx, query.ListParams{After: after, MaxRows: int32(cmp.Or(limit, math.MaxInt32))})
	found := make([]Account, len(rows))
	for i, row := range rows {
		found[i] = fromRow(row)
	}
	return found, err
}

// Save stores what administrators decide about an account, as its next revision.
func (s *Store) Save(ctx context.Context, a Account) (Account, error) {
	return one(s.q.Save(ctx, query.SaveParams{
		ID: a.ID, Admin: a.Admin, Disabled: a.Disabled, Tools: list(a.Tools), Plugins: list(a.Plugins), Models: list(a.Models),
		MonthlyCap: a.MonthlyCap, PresetID: a.PresetID, PresetSettings: cmp.Or(a.PresetSettings, "{}"),
	}))
}

// Delete removes an account with its tokens, secrets, rules and conversations.
func (s *Store) Delete(ctx context.Context, id int64) error { return s.q.Delete(ctx, id) }

// SetPassword replaces the account's password hash.
func (s *Store) SetPassword(ctx context.Context, id int64, hash string) error {
	return s.q.SetPassword(ctx, query.SetPasswordParams{ID: id, PasswordHash: hash})
}

// SetInstructions replaces what the person tells the agent in every conversation.
func (s *Store) SetInstructions(ctx context.Context, id int64, text string) error {
	return s.q.SetInstructions(ctx, query.SetInstructionsParams{ID: id, Instructions: text})
}

// SetSettings stores the revision of the person's settings that follows the given one.
func (s *Store) SetSettings(ctx context.Context, id int64, document string, revision int64) error {
	changed, err := s.q.SetSettings(ctx, query.SetSettingsParams{ID: id, Settings: document, Revision: revision})
	if err == nil && changed == 0 {
		return ErrStale
	}
	return err
}

// list is never nil, which would be stored as NULL.
func list(names []string) []string { return append([]string{}, names...) }

func one(row query.Account, err error) (Account, error) {
	if db.IsNoRows(err) {
		return Account{}, ErrNotFound
	}
	return fromRow(row), err
}

func fromRow(r query.Account) Account {
	return Account{
		ID: r.ID, Username: r.Username, Kind: Kind(r.Kind), Disabled: r.Disabled, Revision: r.Revision, PasswordHash: r.PasswordHash,
		Standing: Standing{Admin: r.Admin, Tools: r.Tools, Plugins: r.Plugins, PresetSettings: r.PresetSettings, Settings: r.Settings},
		Models:   r.Models, MonthlyCap: r.MonthlyCap, PresetID: *cmp.Or(r.PresetID, new("")),
		SettingsRevision: r.SettingsRevision, Instructions: r.Instructions, CreatedAt: r.CreatedAt,
	}
}
