-- name: Create :exec
INSERT INTO attachments (id, conversation_id, name, media_type, size, path, received)
VALUES (@id, @conversation_id, @name, @media_type, @size, @path, sqlc.narg(received));

-- name: Get :one
SELECT id, name, media_type, size, path, received FROM attachments WHERE id = @id AND conversation_id = @conversation_id;

-- name: Use :one
UPDATE attachments SET used_at = now() WHERE id = @id AND conversation_id = @conversation_id
RETURNING id, name, media_type, size, path, received;

-- name: Advance :exec
UPDATE attachments SET received = greatest(received, @received::bigint), used_at = now() WHERE id = @id AND received IS NOT NULL;

-- name: Finish :exec
UPDATE attachments SET received = NULL, size = @size, media_type = @media_type, used_at = now() WHERE id = @id AND received IS NOT NULL;

-- name: Delete :exec
DELETE FROM attachments WHERE id = @id AND conversation_id = @conversation_id;

-- name: Refer :exec
UPDATE attachments SET entry_seq = coalesce(entry_seq, @entry_seq::bigint) WHERE id = @id AND conversation_id = @conversation_id;

-- name: Share :exec
INSERT INTO attachments (id, conversation_id, name, media_type, size, path, entry_seq)
SELECT a.id, @fork_id::text, a.name, a.media_type, a.size, a.path, @entry_seq::bigint
FROM attachments a WHERE a.id = @id AND a.conversation_id = @source_id ON CONFLICT DO NOTHING;

-- name: Release :exec
UPDATE attachments SET entry_seq = NULL, used_at = now() WHERE conversation_id = @conversation_id AND entry_seq > @after::bigint;

-- name: DeleteUnused :execrows
-- Queued input may name one, and can wait for any time.
DELETE FROM attachments WHERE (id, conversation_id) IN (
    SELECT a.id, a.conversation_id FROM attachments a
    WHERE a.entry_seq IS NULL AND a.used_at < now() - make_interval(secs => @idle_seconds::float8)
      AND NOT EXISTS (SELECT FROM inbox i WHERE i.conversation_id = a.conversation_id AND i.payload IS NOT NULL)
    LIMIT @max_rows FOR UPDATE SKIP LOCKED
);

-- name: List :many
SELECT id, name, media_type, size, path, received FROM attachments WHERE conversation_id = @conversation_id AND received IS NULL ORDER BY created_at, id;
