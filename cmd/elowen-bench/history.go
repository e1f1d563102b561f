package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/elowend/elowen/internal/api/contract"
)

const (
	historySamples = 40
	// ownedFew is how many conversations the account of the last figure keeps.
	ownedFew = 100
)

// measureHistory times reads of a large instance. The tenth has no targets.
func measureHistory(ctx context.Context, r *rig, o options) (figures []figure, err error) {
	var other contract.User
	if err := r.api.Call(ctx, http.MethodPost, "/users", map[string]any{"username": "other", "admin": true}, &other); err != nil {
		return nil, err
	}
	seeded := 0
	for _, n := range []int{tenth(o.stored), o.stored} {
		if err := r.fill(ctx, seeded+1, n); err != nil {
			return nil, err
		}
		seeded = n
		reads := r.historyReads(n)
		for i, read := range reads {
			if i == len(reads)-1 {
				err = r.exec(ctx, fmt.Sprintf("UPDATE conversations SET account_id = %s WHERE id > '%s'; ANALYZE conversations", other.ID, seededID(ownedFew)))
			}
			var timings samples
			for sample := 0; sample < min(historySamples, o.stored) && err == nil; sample++ {
				start := time.Now()
				err = read.do(ctx, sample)
				timings = append(timings, time.Since(start))
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", read.name, err)
			}
			if n < o.stored {
				read.target = 0
			}
			name := fmt.Sprintf("%d entries in %d conversations: %s", n*seededEntries, n, read.name)
			figures = append(figures, figure{name, timings.percentile(95), "ms", read.target, timings.String()})
		}
		if err := r.exec(ctx, "UPDATE conversations SET account_id = 1 WHERE account_id <> 1"); err != nil {
			return nil, err
		}
	}
	return figures, nil
}

type historyRead struct {
	name   string
	target float64
	do     func(ctx context.Context, sample int) error
}

// historyReads check each answer, so that none is fast for being empty.
func (r *rig) historyReads(n int) []historyRead {
	spread := func(sample int) int { return 1 + sample*n/historySamples%n }
	search := func(word func(sample int) string, matches int) func(context.Context, int) error {
		return func(ctx context.Context, sample int) error {
			var found contract.Matches
			err := r.api.Call(ctx, http.MethodGet, "/search?q="+word(sample), nil, &found)
			return expectCount(err, len(found.Items), matches)
		}
	}
	common := func(int) string { return commonWord }
	return []historyRead{
		{"list", 20, func(ctx context.Context, _ int) error {
			var page contract.List[contract.Conversation]
			err := r.api.Call(ctx, http.MethodGet, "/conversations", nil, &page)
			return expectCount(err, len(page.Items), min(n, 50))
		}},
		{"open", 20, func(ctx context.Context, sample int) error { return r.open(ctx, seededID(spread(sample))) }},
		{"search, a common word", 100, search(common, 50)},
		{"search, a rare word", 100, search(func(sample int) string { return rareWord(spread(sample)) }, 1)},
		{"search, an absent word", 100, search(func(sample int) string { return word(sample) + word(sample+1) + "q" }, 0)},
		{"search, a common word, in only the oldest", 100, search(common, 50)},
	}
}

// open reads what a client first shows of a conversation.
func (r *rig) open(ctx context.Context, id string) error {
	stream, err := r.api.Stream(ctx, "/conversations/"+id+"/events", "")
	if err != nil {
		return err
	}
	defer stream.Close()
	var snapshot contract.Snapshot
	event, err := stream.Next()
	if err == nil {
		err = json.Unmarshal(event.Data, &snapshot)
	}
	return expectCount(err, len(snapshot.Messages), seededEntries*4/5)
}

func expectCount(err error, got, want int) error {
	if err == nil && got != want {
		return fmt.Errorf("the answer has %d items, not %d", got, want)
	}
	return err
}
