-- name: Accept :one
SELECT inbox_accept(@conversation_id::text, @key::text, @id::text, @kind::text, (@payload::text)::json, @max_rows::integer, @title::text)::text;

-- name: Enqueue :exec
SELECT inbox_accept(@conversation_id::text, @key::text, @id::text, 'input', (@payload::text)::json, 0, '');

-- name: Pending :many
SELECT key, kind, payload::text AS payload FROM inbox
WHERE conversation_id = @conversation_id AND payload IS NOT NULL ORDER BY position;

-- name: Acknowledge :exec
UPDATE inbox SET payload = NULL WHERE conversation_id = @conversation_id AND key = @key;

-- name: HasStop :one
SELECT EXISTS (SELECT FROM inbox WHERE conversation_id = @conversation_id AND payload IS NOT NULL AND kind = 'stop');

-- name: AcceptedAs :many
SELECT id FROM inbox WHERE conversation_id = @conversation_id AND key = @key;
