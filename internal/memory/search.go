package memory

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/keywords"
	"github.com/elowend/elowen/internal/provider/door"
	"github.com/elowend/elowen/internal/store/memories"
	"github.com/elowend/elowen/internal/store/vectors"
)

const (
	// Related is the lowest similarity at which a memory is recalled.
	Related = 0.30

	// embedPatience is how long a person waits for a vector before keywords serve.
	embedPatience = 2 * time.Second
	maxKeywords   = 64
)

// Match is a memory that a search has found.
type Match struct {
	memories.Memory
	Similarity float64
}

// probe is a text as it is searched for.
type probe struct {
	words []string
	// vector is zero if there are no embeddings, or they have failed.
	vector vectors.Vector
}

// Space names the embeddings that are in use, and is empty if none are.
func (s *Service) Space() string {
	if s.Store.Vectors.Problem() != nil {
		return ""
	}
	return s.Settings.Current().EmbeddingModel
}

// Search returns the memories that are nearest to a text, and whether that was
// judged by meaning. The threshold is for a cosine: by keywords, any match counts.
func (s *Service) Search(ctx context.Context, a Actor, text string, threshold float64, limit int) (found []Match, byMeaning bool, err error) {
	p := s.probe(ctx, a, text)
	ranking := memories.Ranking{Reader: a.AccountID, Limit: limit}
	if byMeaning = p.vector.Space != ""; byMeaning {
		ranking.Threshold = threshold
	}
	found, err = s.matches(ctx, ranking, p)
	return found, byMeaning, err
}

func (s *Service) matches(ctx context.Context, ranking memories.Ranking, p probe) (found []Match, err error) {
	err = s.Store.DB.Snapshot(ctx, func(ctx context.Context) error {
		ranked, err := s.rank(ctx, ranking, p)
		if err != nil || len(ranked) == 0 {
			return err
		}
		winners, err := s.Store.Memories.GetMany(ctx, ranking.Reader, idsOf(ranked))
		for i, m := range winners {
			found = append(found, Match{m, ranked[i].Similarity})
		}
		return err
	})
	return found, err
}

// rank goes by meaning where it can, and by keywords for the memories that have no vector yet.
func (s *Service) rank(ctx context.Context, ranking memories.Ranking, p probe) ([]memories.Candidate, error) {
	ranked, err := s.Store.Memories.Rank(ctx, ranking, p.words, p.vector.Space)
	if err != nil || p.vector.Space == "" {
		return ranked, err
	}
	byMeaning, err := s.Store.Vectors.Rank(ctx, ranking, p.vector)
	ranked = append(ranked, byMeaning...)
	slices.SortFunc(ranked, func(a, b memories.Candidate) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), b.UpdatedAt.Compare(a.UpdatedAt), strings.Compare(b.ID, a.ID))
	})
	return ranked[:min(len(ranked), ranking.Limit)], err
}

func (s *Service) probe(ctx context.Context, a Actor, text string) probe {
	text = journal.FirstRunes(cleanText(text), MaxBody)
	words := keywords.Of(text)
	return probe{words[:min(len(words), maxKeywords)], s.embed(ctx, a, text)}
}

// embed returns a text's vector soon, or else none.
func (s *Service) embed(ctx context.Context, a Actor, text string) vectors.Vector {
	space := s.Space()
	if space == "" || text == "" {
		return vectors.Vector{}
	}
	ctx, cancel := context.WithTimeout(ctx, embedPatience)
	defer cancel()
	made, err := s.Door.Embed(ctx, door.Embedding{Model: space, Texts: []string{text}, PayerID: a.AccountID, Lineage: a.Lineage, Hurried: true})
	if err != nil {
		s.Logger.Warn("keywords stand in for an embedding", "account", a.AccountID, "error", err)
		return vectors.Vector{}
	}
	return vectors.Vector{Space: space, Values: made[0]}
}

// putVector leaves a failure to the sweep, which reindexes what has no vector.
func (s *Service) putVector(ctx context.Context, id, body string, v vectors.Vector) {
	if v.Space == "" {
		return
	}
	if err := s.Store.Vectors.Put(ctx, id, body, v); err != nil {
		s.Logger.Warn("a memory has no vector yet", "memory", id, "error", err)
	}
}

func idsOf(ranked []memories.Candidate) []string {
	ids := make([]string, len(ranked))
	for i, c := range ranked {
		ids[i] = c.ID
	}
	return ids
}
