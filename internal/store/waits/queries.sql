-- name: Open :exec
INSERT INTO waits (id, conversation_id, reply_seq, ordinal, kind, request)
VALUES (@id, @conversation_id, @reply_seq, @ordinal, @kind, (@request::text)::json) ON CONFLICT DO NOTHING;

-- name: Get :one
SELECT * FROM waits WHERE id = @id;

-- name: ForCall :one
SELECT * FROM waits WHERE conversation_id = @conversation_id AND reply_seq = @reply_seq AND ordinal = @ordinal AND kind = @kind;

-- name: ListOpen :many
SELECT * FROM waits WHERE conversation_id = @conversation_id AND state = 'open' ORDER BY reply_seq, ordinal;

-- name: Answer :execrows
UPDATE waits SET state = 'answered', answer = (@answer::text)::json, answered_by = @answered_by::bigint, closed_at = now()
WHERE id = @id AND state = 'open';

-- name: CancelOpen :exec
UPDATE waits SET state = 'cancelled', closed_at = now() WHERE conversation_id = @conversation_id AND state = 'open';
