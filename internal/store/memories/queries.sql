-- name: Insert :exec
INSERT INTO memories (id, account_id, project_id, author_id, category_id, kind, importance, uses, source_id, source_seq, origin, body_hash, keywords, body)
VALUES (@id, CASE WHEN @project_id::text = '' THEN @author_id::bigint END, nullif(@project_id::text, ''), @author_id::bigint, nullif(@category_id::text, ''),
    @kind, @importance, @uses, @source_id, @source_seq, nullif(@origin::text, ''), @body_hash, @keywords, @body);

-- name: ByOrigin :many
SELECT id FROM readable_memories WHERE reader_id = @reader::bigint AND origin = @origin::text;

-- name: List :many
SELECT m.id, coalesce(m.project_id, '')::text AS project_id, coalesce(m.author_id, 0)::bigint AS author_id, coalesce(a.username, '')::text AS author,
    coalesce(m.category_id, '')::text AS category_id, coalesce(c.name, '')::text AS category, m.body, m.kind, m.importance, m.revision, m.uses,
    vitality(m.importance, m.uses, m.idle_since, now())::float8 AS vitality, m.space, m.source_id, m.source_seq,
    m.created_at, m.updated_at, m.deleted_at, coalesce(m.faded_at = m.deleted_at, false)::boolean AS faded
FROM readable_memories m LEFT JOIN memory_categories c ON c.id = m.category_id LEFT JOIN accounts a ON a.id = m.author_id
WHERE m.reader_id = @reader::bigint
  AND (@status::text = 'all' OR (m.deleted_at IS NULL) = (@status::text = 'active'))
  AND (@kind::text = '' OR m.kind = @kind::text)
  AND (@category_id::text = '' OR coalesce(m.category_id, 'none') = @category_id::text)
  AND (m.updated_at, m.id) < (@before_at::timestamptz, @before_id::text)
ORDER BY m.updated_at DESC, m.id DESC LIMIT @max_rows;

-- name: GetMany :many
SELECT m.id, coalesce(m.project_id, '')::text AS project_id, coalesce(m.author_id, 0)::bigint AS author_id, coalesce(a.username, '')::text AS author,
    coalesce(m.category_id, '')::text AS category_id, coalesce(c.name, '')::text AS category, m.body, m.kind, m.importance, m.revision, m.uses,
    vitality(m.importance, m.uses, m.idle_since, now())::float8 AS vitality, m.space, m.source_id, m.source_seq,
    m.created_at, m.updated_at, m.deleted_at, coalesce(m.faded_at = m.deleted_at, false)::boolean AS faded
FROM readable_memories m LEFT JOIN memory_categories c ON c.id = m.category_id LEFT JOIN accounts a ON a.id = m.author_id
WHERE m.reader_id = @reader::bigint AND m.id = ANY(@ids::text[])
ORDER BY array_position(@ids::text[], m.id);

-- name: Lock :exec
SELECT FROM memories m
WHERE m.id = ANY(@ids::text[]) AND may_read(@reader::bigint, m.account_id, m.project_id)
ORDER BY m.id FOR NO KEY UPDATE;

-- name: Save :exec
UPDATE memories m
SET account_id = CASE WHEN @project_id::text = '' THEN @reader::bigint END, project_id = nullif(@project_id::text, ''),
    category_id = nullif(@category_id::text, ''), kind = @kind, importance = @importance, source_id = @source_id, source_seq = @source_seq,
    space = CASE WHEN m.body_hash = @body_hash THEN m.space ELSE '' END, body_hash = @body_hash, keywords = @keywords, body = @body,
    revision = m.revision + 1, updated_at = now(), idle_since = now()
WHERE m.id = @id AND may_read(@reader::bigint, m.account_id, m.project_id);

-- name: File :exec
UPDATE memories m SET category_id = @category_id::text, revision = m.revision + 1
WHERE m.id = @id AND m.account_id = @reader::bigint AND m.revision = @revision AND m.category_id IS DISTINCT FROM @category_id::text
  AND EXISTS (SELECT FROM memory_categories c WHERE c.id = @category_id::text AND c.account_id = @reader::bigint);

-- name: SetDeleted :exec
UPDATE memories m
SET deleted_at = CASE WHEN @deleted::boolean THEN now() END, idle_since = CASE WHEN @deleted::boolean THEN m.idle_since ELSE now() END
WHERE m.id = ANY(@ids::text[]) AND (m.deleted_at IS NULL) = @deleted::boolean
  AND may_read(@reader::bigint, m.account_id, m.project_id);

-- name: Purge :exec
DELETE FROM memories m WHERE m.id = @id AND may_read(@reader::bigint, m.account_id, m.project_id);

-- name: CountUses :exec
UPDATE memories SET uses = uses + 1, idle_since = now() WHERE id IN (
    SELECT m.id FROM memories m
    WHERE m.id = ANY(@ids::text[]) AND may_read(@reader::bigint, m.account_id, m.project_id)
    ORDER BY m.id FOR NO KEY UPDATE);

-- name: Rank :many
-- Six words in common are a full match, however long the two texts are.
SELECT x.id, x.revision, x.size, x.source_id, x.source_seq, x.updated_at, x.similarity,
    (CASE WHEN @weighted::boolean THEN recall_score(x.similarity, x.importance, vitality(x.importance, x.uses, x.idle_since, @at::timestamptz))
        ELSE x.similarity END)::float8 AS score
FROM (
    SELECT m.id, m.revision, m.size, m.source_id, m.source_seq, m.updated_at, m.importance, m.uses, m.idle_since,
        least(1, (SELECT count(*) FROM unnest(m.keywords) word WHERE word = ANY(@keywords::text[]))::float8
            / least(6, cardinality(m.keywords), sqlc.arg(keyword_count)::integer))::float8 AS similarity
    FROM readable_memories m
    WHERE m.reader_id = @reader::bigint AND m.deleted_at IS NULL AND (@except_space::text = '' OR m.space <> @except_space::text)
      AND (@project_id::text = '' OR m.category_id IS NULL
        OR m.category_id NOT IN (SELECT c.id FROM memory_categories c WHERE c.project_id <> @project_id::text))
      AND m.keywords && sqlc.arg(keywords)::text[]
    OFFSET 0
) x
WHERE x.similarity >= @threshold::float8
ORDER BY score DESC, x.updated_at DESC, x.id DESC LIMIT @max_rows;

-- name: Alike :many
SELECT a.id, b.id AS other_id FROM readable_memories a, readable_memories b
WHERE a.reader_id = @reader::bigint AND a.id = ANY(@ids::text[]) AND b.reader_id = @reader::bigint AND b.id = ANY(@other_ids::text[]) AND a.id <> b.id
  AND (@except_space::text = '' OR a.space <> @except_space::text OR b.space <> @except_space::text)
  AND (SELECT count(*) FROM unnest(a.keywords) word WHERE word = ANY(b.keywords))
      >= sqlc.arg(threshold)::float8 * greatest(1, cardinality(a.keywords), cardinality(b.keywords));

-- name: Batch :many
SELECT m.id, m.revision, m.body FROM readable_memories m
WHERE m.reader_id = @reader::bigint AND m.deleted_at IS NULL AND m.id > @after_id::text AND (@except_space::text = '' OR m.space <> @except_space::text)
  AND (NOT @unbound::boolean OR m.category_id IS NULL OR m.category_id NOT IN (SELECT c.id FROM memory_categories c WHERE c.project_id IS NOT NULL))
ORDER BY m.id LIMIT @max_rows;

-- name: CountBatches :one
SELECT count(*)::integer FROM readable_memories m
WHERE m.reader_id = @reader::bigint AND m.deleted_at IS NULL AND (@except_space::text = '' OR m.space <> @except_space::text)
  AND (NOT @unbound::boolean OR m.category_id IS NULL OR m.category_id NOT IN (SELECT c.id FROM memory_categories c WHERE c.project_id IS NOT NULL));

-- name: Fading :many
-- Each owner's weakest, as far as what has faded in the last day leaves room.
SELECT x.id FROM (
    SELECT m.id, m.account_id, m.project_id,
        row_number() OVER (PARTITION BY m.account_id, m.project_id ORDER BY vitality(m.importance, m.uses, m.idle_since, now()), m.id) AS place
    FROM memories m
    WHERE m.deleted_at IS NULL AND m.created_at < now() - interval '14 days' AND vitality(m.importance, m.uses, m.idle_since, now()) < 10
) x LEFT JOIN (
    SELECT f.account_id, f.project_id, count(*) AS spent FROM memories f WHERE f.faded_at > now() - interval '24 hours' GROUP BY 1, 2
) recent ON recent.account_id = x.account_id OR recent.project_id = x.project_id
WHERE x.place + coalesce(recent.spent, 0) <= @budget::bigint;

-- name: Fade :exec
-- An update checks its condition again once it has the row's lock.
UPDATE memories SET deleted_at = now(), faded_at = now()
WHERE id = @id AND deleted_at IS NULL AND vitality(importance, uses, idle_since, now()) < 10;

-- name: Categories :many
SELECT c.id, coalesce(c.project_id, '')::text AS project_id, (c.account_id IS NULL)::boolean AS shared, c.name, c.icon, c.description,
    coalesce(c.origin, '')::text AS origin, (SELECT count(*) FROM memories m WHERE m.category_id = c.id AND m.deleted_at IS NULL)::bigint AS memories
FROM readable_categories c WHERE c.reader_id = @reader::bigint ORDER BY lower(c.name), c.id;

-- name: InsertCategory :execrows
INSERT INTO memory_categories (id, account_id, project_id, name, icon, description, origin)
SELECT @id::text, CASE WHEN NOT @shared::boolean THEN @reader::bigint END, nullif(@project_id::text, ''), @name::text, @icon::text, @description::text, nullif(@origin::text, '')
WHERE @project_id::text = '' OR EXISTS (SELECT FROM live_shares s WHERE s.account_id = @reader::bigint AND s.project_id = @project_id::text);

-- name: SaveCategory :exec
UPDATE memory_categories c SET name = @name, icon = @icon, description = @description
WHERE c.id = @id AND EXISTS (SELECT FROM readable_categories r WHERE r.id = c.id AND r.reader_id = @reader::bigint);

-- name: LockCategory :exec
SELECT FROM memory_categories c
WHERE c.id = @id AND EXISTS (SELECT FROM readable_categories r WHERE r.id = c.id AND r.reader_id = @reader::bigint) FOR UPDATE;

-- name: DeleteCategory :exec
-- Its memories are locked in the order that every other writer takes them.
WITH locked AS (
    SELECT m.id, m.project_id FROM memories m
    WHERE m.category_id = @id::text AND EXISTS (SELECT FROM readable_categories r WHERE r.id = @id::text AND r.reader_id = @reader::bigint)
    ORDER BY m.id FOR UPDATE
), purged AS (
    DELETE FROM memories WHERE memories.id IN (SELECT locked.id FROM locked WHERE locked.project_id IS NOT NULL)
)
DELETE FROM memory_categories c
WHERE c.id = @id::text AND (SELECT count(*) FROM locked) >= 0
  AND EXISTS (SELECT FROM readable_categories r WHERE r.id = c.id AND r.reader_id = @reader::bigint);
