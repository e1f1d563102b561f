-- name: Create :exec
INSERT INTO attachments (id, conversation_id, name, media_type, size, path)
VALUES (@id, @conversation_id, @name, @media_type, @size, @path);

-- name: Get :one
SELECT id, name, media_type, size, path FROM attachments WHERE id = @id AND conversation_id = @conversation_id;

-- name: Refer :exec
UPDATE attachments SET entry_seq = coalesce(entry_seq, @entry_seq::bigint) WHERE id = @id;
