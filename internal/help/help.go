// Package help searches the product's own manual, API and commands. It holds
// nothing until the first search.
package help

import (
	"cmp"
	"context"
	"log/slog"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/keywords"
	"github.com/elowend/elowen/internal/provider/door"
	"github.com/elowend/elowen/internal/store/vectors"
)

const (
	related       = 0.30
	maxQuery      = 500
	embedPatience = 2 * time.Second
	// restAfterFailure keeps each search from asking a failing model for the whole manual.
	restAfterFailure = time.Hour
)

// Config is what a [Service] works with.
type Config struct {
	Vectors *vectors.Store
	Door    *door.Door
	// Space names the embeddings in use, or is empty.
	Space  func() string
	Logger *slog.Logger
}

// Service searches articles.
type Service struct {
	Config
	// Articles is set before the first search, which calls it.
	Articles func() []Article

	passages func() []passage
	// indexed is the space in which every passage has a vector.
	indexed atomic.Pointer[string]
	wanted  chan struct{}
}

// New returns the service.
func New(config Config) *Service {
	s := &Service{Config: config, wanted: make(chan struct{}, 1)}
	s.indexed.Store(new(""))
	s.passages = sync.OnceValue(func() (all []passage) {
		for _, article := range s.Articles() {
			all = append(all, newPassage(article))
		}
		return all
	})
	return s
}

// Search returns the best articles, and whether meaning had a say. The payer is
// billed for embedding the query. Keywords serve until the articles have vectors.
func (s *Service) Search(ctx context.Context, payerID int64, query string, limit int) (found []Article, byMeaning bool) {
	if query = journal.FirstRunes(strings.TrimSpace(query), maxQuery); query == "" {
		return nil, false
	}
	near, byMeaning := s.byMeaning(ctx, payerID, query, limit)
	// The two rankings take turns: a flag's exact name counts as much as a question's sense.
	var best []string
	for i, worded := 0, s.byKeywords(query); i < limit; i++ {
		for _, ranking := range [][]string{near, worded} {
			if i < len(ranking) && !slices.Contains(best, ranking[i]) {
				best = append(best, ranking[i])
			}
		}
	}
	all := s.passages()
	for _, hash := range best {
		if i := slices.IndexFunc(all, func(p passage) bool { return p.hash == hash }); i >= 0 && len(found) < limit {
			found = append(found, all[i].Article)
		}
	}
	return found, byMeaning
}

// byKeywords weighs a word by its rarity, more in a title and less in a long passage.
func (s *Service) byKeywords(query string) (hashes []string) {
	all, scores := s.passages(), map[string]float64{}
	for _, word := range keywords.Of(query) {
		having := slices.DeleteFunc(slices.Clone(all), func(p passage) bool { return !slices.Contains(p.words, word) })
		for _, p := range having {
			weight := math.Log(1+float64(len(all))/float64(len(having))) / math.Log(float64(len(p.words))+50)
			if slices.Contains(p.titleWords, word) {
				weight *= 1.5
			}
			if scores[p.hash] += weight; scores[p.hash] == weight {
				hashes = append(hashes, p.hash)
			}
		}
	}
	slices.SortStableFunc(hashes, func(a, b string) int { return cmp.Compare(scores[b], scores[a]) })
	return hashes
}

func (s *Service) byMeaning(ctx context.Context, payerID int64, query string, limit int) (hashes []string, ok bool) {
	space := s.Space()
	if space == "" {
		return nil, false
	} else if *s.indexed.Load() != space {
		select {
		case s.wanted <- struct{}{}:
		default:
		}
		return nil, false
	}
	ctx, cancel := context.WithTimeout(ctx, embedPatience)
	defer cancel()
	made, err := s.Door.Embed(ctx, door.Embedding{Model: space, Texts: []string{query}, PayerID: payerID, Hurried: true})
	if err == nil {
		hashes, err = s.Vectors.RankHelp(ctx, vectors.Vector{Space: space, Values: made[0]}, related, limit)
	}
	return hashes, err == nil
}

// Run embeds the articles when a search finds that they lack vectors, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	failedAt := map[string]time.Time{}
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.wanted:
		}
		space := s.Space()
		if space == "" || space == *s.indexed.Load() || time.Since(failedAt[space]) < restAfterFailure {
			continue
		}
		s.indexed.Store(new(""))
		if err := s.index(ctx, space); err == nil {
			s.indexed.Store(&space)
		} else if failedAt[space] = time.Now(); ctx.Err() == nil {
			s.Logger.Warn("help is searched by keywords alone", "error", err)
		}
	}
}

// index embeds, at the instance's cost, only the texts that have changed.
func (s *Service) index(ctx context.Context, space string) error {
	corpora := map[string][]string{}
	for _, p := range s.passages() {
		corpora[p.Corpus] = append(corpora[p.Corpus], p.hash)
	}
	var stored []string
	for corpus, hashes := range corpora {
		kept, err := s.Vectors.KeepHelp(ctx, corpus, space, hashes)
		if err != nil {
			return err
		}
		stored = append(stored, kept...)
	}
	missing := slices.DeleteFunc(slices.Clone(s.passages()), func(p passage) bool { return slices.Contains(stored, p.hash) })
	for batch := range slices.Chunk(missing, door.MaxEmbedded) {
		request := door.Embedding{Model: space}
		for _, p := range batch {
			request.Texts = append(request.Texts, p.embedded())
		}
		made, err := s.Door.Embed(ctx, request)
		for i := 0; i < len(batch) && err == nil; i++ {
			err = s.Vectors.PutHelp(ctx, batch[i].Corpus, batch[i].hash, vectors.Vector{Space: space, Values: made[i]})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
