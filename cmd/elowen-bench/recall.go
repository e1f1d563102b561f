package main

import (
	"context"
	"fmt"
	"net/http"

	"github.com/jackc/pgx/v5"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

const (
	embeddingModel = "embedder/bench"
	width, topics  = 1536, 20

	// The memories of the first topic have two words of the message that is sent.
	plantMemories = `INSERT INTO memories (id, account_id, kind, importance, source_id, source_seq, space, body_hash, keywords, body)
		SELECT n::text, 1, 'fact', 1 + n % 5, '', 0, $4, sha256(n::text::bytea),
			ARRAY['a' || n, 'b' || n, 'c' || n, 'd' || n] || CASE WHEN n % $3 = 0 THEN '{through,not}' ELSE '{other,matter}'::text[] END,
			repeat('Something worth keeping. ', 6) || n
		FROM generate_series($1::int, $2::int) n`
	// A vector is its topic and as much noise: near the message, but no paraphrase of another.
	plantVectors = `INSERT INTO memory_vectors (memory_id, space, width, body_hash, embedding)
		SELECT n::text, $4, $5::int, sha256(n::text::bytea),
			ARRAY(SELECT (random() - 0.5 + CASE WHEN d % $3 = n % $3 THEN 1.3 ELSE 0 END)::real FROM generate_series(0, $5::int - 1) d)::halfvec
		FROM generate_series($1::int, $2::int) n`
)

// measureRecall times a message until the model has the request, with all that
// recall does between: the embedding, the ranking, the packing and the commit.
func measureRecall(ctx context.Context, r *rig, o options) ([]figure, error) {
	var hasVectors bool
	if err := r.scan(ctx, "SELECT to_regclass('memory_vectors') IS NOT NULL", &hasVectors); err != nil {
		return nil, err
	}
	firstTopic := make([]float32, width)
	for d := 0; d < width; d += topics {
		firstTopic[d] = 1
	}
	embedder := scripted.New(nil, scripted.Unrecorded(), scripted.WithEmbedder(func(string) []float32 { return firstTopic }))
	defer embedder.Close()
	err := r.api.Call(ctx, http.MethodPost, "/providers", contract.NewProvider{
		Name: "embedder", API: string(provider.OpenAIChat), BaseURL: embedder.URL(provider.OpenAIChat), Models: []contract.Model{{ID: "bench"}},
	}, nil)
	if err != nil {
		return nil, err
	}
	planted := 0
	return atScale(o.memories, func(n int) (figure, error) {
		err := r.connected(ctx, func(conn *pgx.Conn) error {
			_, err := conn.Exec(ctx, plantMemories, planted, n-1, topics, embeddingModel)
			if err == nil && hasVectors {
				_, err = conn.Exec(ctx, plantVectors, planted, n-1, topics, embeddingModel, width)
			}
			return err
		})
		if planted = n; err != nil {
			return figure{}, err
		}
		byKeyword, err := r.timeRecalls(ctx, o.sends, "")
		if err != nil || !hasVectors {
			return figure{fmt.Sprintf("Recall by keyword over %d memories, p95", n), byKeyword.percentile(95), "ms", 0, "the server has no pgvector"}, err
		}
		byMeaning, err := r.timeRecalls(ctx, o.sends, embeddingModel)
		return figure{
			fmt.Sprintf("Recall over %d memories of %d dimensions, p95", n, width), byMeaning.percentile(95), "ms", 100,
			fmt.Sprintf("%s; by keyword, p95 %s ms", byMeaning, rounded(byKeyword.percentile(95))),
		}, err
	})
}

func (r *rig) timeRecalls(ctx context.Context, count int, model string) (times samples, err error) {
	if err := r.set(ctx, map[string]any{"embeddingModel": model}); err != nil {
		return nil, err
	}
	all, err := r.converse(ctx, count)
	if err != nil {
		return nil, err
	}
	for _, c := range all {
		took, _, err := r.timeSend(ctx, c)
		var messages contract.List[contract.Message]
		if err == nil {
			err = r.api.Call(ctx, http.MethodGet, string(c)+"/messages", nil, &messages)
		}
		if err != nil {
			return nil, err
		} else if len(messages.Items[0].Recalled) == 0 {
			return nil, fmt.Errorf("nothing was recalled with the embedding model %q", model)
		}
		times = append(times, took)
	}
	return times, nil
}
