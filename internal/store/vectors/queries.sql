-- name: Put :exec
-- A body that has changed meanwhile gets no vector.
WITH current AS (UPDATE memories SET space = @space WHERE id = @memory_id AND memories.body_hash = @body_hash RETURNING id)
INSERT INTO memory_vectors (memory_id, space, width, body_hash, embedding)
SELECT current.id, @space, @width::integer, @body_hash, (@embedding::text)::halfvec FROM current
ON CONFLICT (memory_id) DO UPDATE SET space = excluded.space, width = excluded.width, body_hash = excluded.body_hash, embedding = excluded.embedding;

-- name: Rank :many
-- The query's vector is parsed once, and OFFSET 0 has each cosine computed once.
-- As a join, this can copy every vector into a hash table that spills to disk.
SELECT x.id, x.revision, x.size, x.source_id, x.source_seq, x.updated_at, x.similarity,
    (CASE WHEN @weighted::boolean THEN recall_score(x.similarity, x.importance, vitality(x.importance, x.uses, x.idle_since, @at::timestamptz))
        ELSE x.similarity END)::float8 AS score
FROM (
    SELECT m.id, m.revision, m.size, m.source_id, m.source_seq, m.updated_at, m.importance, m.uses, m.idle_since,
        (SELECT cosine(v.embedding, (SELECT (@embedding::text)::halfvec)) FROM memory_vectors v
         WHERE v.memory_id = m.id AND v.body_hash = m.body_hash AND v.space = @space AND v.width = @width)::float8 AS similarity
    FROM readable_memories m
    WHERE m.reader_id = @reader::bigint AND m.deleted_at IS NULL
      AND (@project_id::text = '' OR m.category_id IS NULL
        OR m.category_id NOT IN (SELECT c.id FROM memory_categories c WHERE c.project_id <> @project_id::text))
    OFFSET 0
) x
WHERE x.similarity >= @threshold::float8
ORDER BY score DESC, x.updated_at DESC, x.id DESC LIMIT @max_rows;

-- name: Alike :many
WITH current AS MATERIALIZED (
    SELECT m.id, v.width, v.embedding FROM readable_memories m JOIN memory_vectors v ON v.memory_id = m.id AND v.body_hash = m.body_hash
    WHERE m.reader_id = @reader::bigint AND m.id = ANY(@other_ids::text[]) AND v.memory_id = ANY(@other_ids::text[]) AND v.space = @space
)
SELECT a.id, b.id AS other_id FROM current a, current b
WHERE a.id = ANY(@ids::text[]) AND a.id <> b.id AND CASE WHEN a.width = b.width THEN cosine(a.embedding, b.embedding) END >= @threshold::float8;

-- name: PutHelp :exec
INSERT INTO help_vectors (corpus, space, text_hash, width, embedding) VALUES (@corpus, @space, @text_hash, @width, (@embedding::text)::halfvec)
ON CONFLICT DO NOTHING;

-- name: KeepHelp :many
WITH outdated AS (DELETE FROM help_vectors o WHERE o.corpus = @corpus AND (o.space <> @space OR o.text_hash <> ALL(@hashes::text[])))
SELECT h.text_hash FROM help_vectors h WHERE h.corpus = @corpus AND h.space = @space AND h.text_hash = ANY(@hashes::text[]);

-- name: RankHelp :many
SELECT x.text_hash FROM (
    SELECT h.text_hash, cosine(h.embedding, (SELECT (@embedding::text)::halfvec)) AS similarity
    FROM help_vectors h WHERE h.space = @space AND h.width = @width OFFSET 0
) x WHERE x.similarity >= @threshold::float8 ORDER BY x.similarity DESC, x.text_hash LIMIT @max_rows;
