package tooltest

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/elowend/elowen/internal/process"
)

// Store is a [process.Store] in memory.
type Store struct {
	// Inbox receives each exit once.
	Inbox chan process.Exit

	mu       sync.Mutex
	records  map[string]process.Record
	reported map[string]bool
}

// NewStore returns an empty store.
func NewStore() *Store {
	return &Store{Inbox: make(chan process.Exit, 100), records: map[string]process.Record{}, reported: map[string]bool{}}
}

// Save implements [process.Store].
func (s *Store) Save(_ context.Context, r process.Record) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.records[r.ID] = r
	return nil
}

// Finish implements [process.Store].
func (s *Store) Finish(_ context.Context, r process.Record, exit *process.Exit) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.records, r.ID)
	if exit != nil && !s.reported[r.ID] {
		s.reported[r.ID] = true
		s.Inbox <- *exit
	}
	return nil
}

// Unfinished implements [process.Store].
func (s *Store) Unfinished(context.Context) ([]process.Record, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.records)), nil
}
