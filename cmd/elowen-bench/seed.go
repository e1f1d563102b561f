package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/jackc/pgx/v5"
)

const (
	// seededEntries are twenty turns: a question, a reply with a call, its result, an answer and the end.
	seededEntries = 100
	// commonWord is in every seeded message.
	commonWord = "please"

	vocabulary, sentences, sentenceWords = 5000, 10_007, 18
)

func seededID(n int) string { return fmt.Sprintf("seeded%020d", n) }

// rareWord is in one message of the nth conversation, and nowhere else.
func rareWord(n int) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(seededID(n))))[:10] }

// word is the one of a rank in a made-up language.
func word(rank int) (text string) {
	const consonants, vowels = "bcdfghklmnprstvw", "aeiou"
	for rank += 30; rank > 0; rank /= len(consonants) * len(vowels) {
		text += string(consonants[rank%len(consonants)]) + string(vowels[rank/len(consonants)%len(vowels)])
	}
	return text + string(consonants[len(text)])
}

// seededSentences have words that are as unevenly frequent as a language's.
func seededSentences() []string {
	ranks := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 3, vocabulary)
	all := make([]string, sentences)
	for i := range all {
		words := []string{"Please"}
		for range sentenceWords {
			words = append(words, word(int(ranks.Uint64())))
		}
		all[i] = strings.Join(words, " ") + "."
	}
	return all
}

const seedSQL = `
WITH conversation AS (
    INSERT INTO conversations (id, account_id, project_id, title, work_dir, search_path, model, reasoning_level, core, yolo, accept_edits,
        root_id, ancestors, read_only, type_read_only, agent_type, role_prompt, leaf, last_seq, active_at)
    SELECT id, 1, (SELECT id FROM projects LIMIT 1), 'Conversation ' || n, '/', '', '', '', 'assistant', false, false,
        id, '{}', false, false, '', '', $3::int, $3::int, now() - interval '60 days' + n * interval '1 minute'
    FROM generate_series($1::int, $2::int) n, LATERAL (SELECT 'seeded' || lpad(n::text, 20, '0') AS id) named
    RETURNING id, substr(id, 7)::int AS n, active_at
), sentence AS (
    SELECT place - 1 AS place, body FROM unnest($4::text[]) WITH ORDINALITY s (body, place)
), item AS (
    SELECT c.id, seq, seq % 5 AS step, c.active_at + seq * interval '100 ms' AS at,
        s.body || CASE WHEN seq = 1 THEN ' ' || left(encode(sha256(c.id::bytea), 'hex'), 10) ELSE '' END AS body
    FROM conversation c CROSS JOIN generate_series(1, $3::int) seq JOIN sentence s ON s.place = (c.n * $3::int + seq) % cardinality($4::text[])
    ORDER BY c.n, seq
), searchable AS (
    INSERT INTO search_texts SELECT id, seq, at, body FROM item WHERE step IN (1, 2, 4)
)
INSERT INTO entries (conversation_id, seq, parent, created_at, version, kind, role, payload)
SELECT id, seq, seq - 1, at, 1, (ARRAY['end', 'input', 'reply', 'result', 'reply'])[step + 1], (ARRAY[NULL, 'user', 'assistant', 'tool', 'assistant'])[step + 1],
    format((ARRAY[
        '{"outcome":"done"}',
        '{"source":"user","id":"input%2$s","text":"%1$s"}',
        '{"model":"a/b","blocks":[{"type":"text","text":"%1$s"},{"type":"call","call":{"id":"call%2$s","name":"Read","arguments":"{}"}}],"finish":"stop"}',
        '{"callId":"call%2$s","text":"%1$s"}',
        '{"model":"a/b","blocks":[{"type":"text","text":"%1$s"}],"finish":"stop"}'
    ])[step + 1], body, seq / 5)::json
FROM item`

// fill stores the conversations of a range of numbers, in one statement. The
// trigram index is built afterwards, which is several times faster than keeping it up.
func (r *rig) fill(ctx context.Context, first, last int) error {
	return r.connected(ctx, func(conn *pgx.Conn) error {
		var createIndex string
		if err := conn.QueryRow(ctx, "SELECT pg_get_indexdef('search_texts_trigrams'::regclass)").Scan(&createIndex); err != nil {
			return err
		}
		if _, err := conn.Exec(ctx, "SET work_mem = '512MB'; SET maintenance_work_mem = '512MB'; DROP INDEX search_texts_trigrams"); err != nil {
			return err
		}
		_, err := conn.Exec(ctx, seedSQL, first, last, seededEntries, seededSentences())
		for _, sql := range []string{createIndex, "VACUUM ANALYZE", "CHECKPOINT"} {
			if err == nil {
				_, err = conn.Exec(ctx, sql)
			}
		}
		return err
	})
}
