package chores

import (
	"context"
	"time"

	"github.com/elowend/elowen/internal/store/chores/internal/query"
)

// The statuses of jobs and digests.
const (
	Running = "running"
	Done    = "done"
	Pending = "pending"
	Ready   = "ready"
	Failed  = "failed"
)

// Job is an account's latest reindexing or recategorizing.
type Job struct {
	AccountID int64
	Kind      string
	Status    string
	// Space is the embedding space that it began in.
	Space string
	// OnlyStale leaves the vectors that are current.
	OnlyStale bool
	// AfterID is the last memory that it has seen to.
	AfterID   string
	Done      int32
	Total     int32
	Problem   string
	StartedAt time.Time
}

// Digest is a recap of a day. Body says why, if it has failed.
type Digest struct{ Status, Body string }

// StartJob reports false if a job of that kind is running.
func (s *Store) StartJob(ctx context.Context, j Job) (bool, error) {
	started, err := s.q.StartJob(ctx, query.StartJobParams{AccountID: j.AccountID, Kind: j.Kind, Space: j.Space, OnlyStale: j.OnlyStale, Total: j.Total})
	return started > 0, err
}

// Jobs returns an account's latest job of each kind.
func (s *Store) Jobs(ctx context.Context, accountID int64) ([]Job, error) {
	rows, err := s.q.Jobs(ctx, accountID)
	jobs := make([]Job, len(rows))
	for i, row := range rows {
		jobs[i] = Job(row)
	}
	return jobs, err
}

// SaveJob writes a job's progress.
func (s *Store) SaveJob(ctx context.Context, j Job) error {
	return s.q.SaveJob(ctx, query.SaveJobParams{
		AccountID: j.AccountID, Kind: j.Kind, Status: j.Status, AfterID: j.AfterID, Done: j.Done, Total: j.Total, Problem: j.Problem,
	})
}

// OwedVectors returns the accounts that need a reindexing for a space, which has been in use since a time.
func (s *Store) OwedVectors(ctx context.Context, space string, since time.Time) ([]int64, error) {
	return s.q.OwedVectors(ctx, query.OwedVectorsParams{Space: space, SpaceSince: since})
}

// OpenDigest reports false if the day's has been asked for before.
func (s *Store) OpenDigest(ctx context.Context, accountID int64, day time.Time) (bool, error) {
	opened, err := s.q.OpenDigest(ctx, query.OpenDigestParams{AccountID: accountID, Day: day})
	return opened > 0, err
}

// Digest returns a day's digest, which is zero until it is asked for.
func (s *Store) Digest(ctx context.Context, accountID int64, day time.Time) (Digest, error) {
	rows, err := s.q.Digest(ctx, query.DigestParams{AccountID: accountID, Day: day})
	if len(rows) == 0 {
		return Digest{}, err
	}
	return Digest(rows[0]), nil
}

// CloseDigest writes the outcome.
func (s *Store) CloseDigest(ctx context.Context, accountID int64, day time.Time, d Digest) error {
	return s.q.CloseDigest(ctx, query.CloseDigestParams{AccountID: accountID, Day: day, Status: d.Status, Body: d.Body})
}

// ExpireDigests removes those of earlier days.
func (s *Store) ExpireDigests(ctx context.Context, before time.Time) error {
	return s.q.ExpireDigests(ctx, before)
}
