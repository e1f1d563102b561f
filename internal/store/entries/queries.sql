-- name: Insert :exec
INSERT INTO entries (conversation_id, seq, parent, created_at, version, kind, role, payload)
VALUES (@conversation_id, @seq, @parent, @created_at, @version, @kind, nullif(@role::text, ''), (@payload::text)::json);

-- name: InsertSearchText :exec
INSERT INTO search_texts (conversation_id, seq, created_at, body) VALUES (@conversation_id, @seq, @created_at, @body);

-- name: Branch :many
SELECT seq, parent, created_at, version, kind, payload::text AS payload FROM entries
WHERE conversation_id = @conversation_id AND seq > @after AND active AND (role IS NOT NULL OR NOT @messages_only::boolean)
ORDER BY seq LIMIT @max_rows;

-- name: LatestMessages :many
SELECT seq, parent, created_at, version, kind, payload::text AS payload FROM entries
WHERE conversation_id = @conversation_id AND seq < @before AND active AND role IS NOT NULL
ORDER BY seq DESC LIMIT @max_rows;

-- name: Deactivate :exec
WITH unsearchable AS (DELETE FROM search_texts s WHERE s.conversation_id = @conversation_id AND s.seq > @after)
UPDATE entries e SET active = false WHERE e.conversation_id = @conversation_id AND e.seq > @after AND e.active;

-- name: Batch :many
SELECT seq, parent, created_at, version, kind, payload::text AS payload FROM entries
WHERE conversation_id = @conversation_id AND seq > @after
  AND seq <= (SELECT batch_end(@conversation_id, @after, @upto::bigint, @max_rows::integer, @max_bytes::bigint))
ORDER BY seq;

-- name: Shown :many
SELECT seq FROM entries WHERE conversation_id = @conversation_id AND active AND role IS NOT NULL ORDER BY seq;

-- name: Turning :many
SELECT seq, parent, created_at, version, kind, payload::text AS payload FROM entries
WHERE conversation_id = @conversation_id AND seq > @after AND seq <= @upto AND (kind IN ('setup', 'compaction') OR parent <> seq - 1)
ORDER BY seq;
