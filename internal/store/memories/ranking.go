package memories

import (
	"context"
	"time"

	"github.com/elowend/elowen/internal/store/memories/internal/query"
)

// Ranking asks for a reader's memories that are near a query, best first, then
// by update time and id, descending.
type Ranking struct {
	Reader int64
	// ProjectID, if set, leaves out the categories of other projects.
	ProjectID string
	// Threshold is the lowest similarity that counts.
	Threshold float64
	// Weighted adds importance, and vitality as of At, to the score.
	Weighted bool
	At       time.Time
	Limit    int
}

// Candidate is a ranked memory, without its body.
type Candidate struct {
	ID       string
	Revision int64
	// Size counts the characters of its body.
	Size       int32
	SourceID   string
	SourceSeq  int64
	UpdatedAt  time.Time
	Similarity float64
	Score      float64
}

// Comparison asks which of some memories are at least so near to others.
type Comparison struct {
	Reader int64
	// Others holds IDs too.
	IDs, Others []string
	Threshold   float64
}

// Pair is two memories that are alike.
type Pair struct{ ID, OtherID string }

// Rank ranks by keywords. It leaves out memories that have a vector in exceptSpace.
func (s *Store) Rank(ctx context.Context, r Ranking, words []string, exceptSpace string) ([]Candidate, error) {
	if len(words) == 0 {
		return nil, nil
	}
	rows, err := s.q.Rank(ctx, query.RankParams{
		Reader: r.Reader, ProjectID: r.ProjectID, Threshold: r.Threshold, Weighted: r.Weighted, At: r.At, MaxRows: int32(r.Limit),
		Keywords: words, KeywordCount: int32(len(words)), ExceptSpace: exceptSpace,
	})
	found := make([]Candidate, len(rows))
	for i, row := range rows {
		found[i] = Candidate(row)
	}
	return found, err
}

// Alike compares by the share of keywords in common. It leaves out pairs of
// which both have a vector in exceptSpace.
func (s *Store) Alike(ctx context.Context, c Comparison, exceptSpace string) ([]Pair, error) {
	rows, err := s.q.Alike(ctx, query.AlikeParams{Reader: c.Reader, Ids: c.IDs, OtherIds: c.Others, Threshold: c.Threshold, ExceptSpace: exceptSpace})
	pairs := make([]Pair, len(rows))
	for i, row := range rows {
		pairs[i] = Pair(row)
	}
	return pairs, err
}
