-- name: Open :exec
INSERT INTO waits (id, conversation_id, reply_seq, ordinal, kind, subject, request)
VALUES (@id, @conversation_id, @reply_seq, @ordinal, @kind, @subject, (@request::text)::json) ON CONFLICT DO NOTHING;

-- name: Get :one
SELECT * FROM waits WHERE id = @id;

-- name: ForCall :one
SELECT * FROM waits WHERE conversation_id = @conversation_id AND reply_seq = @reply_seq AND ordinal = @ordinal AND kind = @kind
  AND (reply_seq > 0 OR subject = @subject);

-- name: ListOpen :many
SELECT w.* FROM waits w WHERE w.state = 'open' AND w.kind NOT IN ('result', 'call') AND w.conversation_id IN (
    SELECT sqlc.arg(conversation_id)::text COLLATE "C"
    UNION ALL
    SELECT c.id FROM conversations c WHERE c.parent_id IS NOT NULL AND c.root_id = @root_id AND sqlc.arg(conversation_id)::text = ANY(c.ancestors)
) ORDER BY w.created_at, w.id;

-- name: ListOpenOfAccount :many
SELECT sqlc.embed(w), c.root_id FROM waits w JOIN conversations c ON c.id = w.conversation_id
WHERE w.state = 'open' AND w.kind NOT IN ('result', 'call') AND c.account_id = @account_id ORDER BY w.created_at, w.id;

-- name: Answer :execrows
UPDATE waits SET state = 'answered', answer = (@answer::text)::json, answered_by = @answered_by::bigint, closed_at = now()
WHERE id = @id AND state = 'open';

-- name: CancelOpen :exec
UPDATE waits SET state = 'cancelled', closed_at = now() WHERE conversation_id = @conversation_id AND state = 'open' AND reply_seq > 0;

-- name: Resolve :execrows
UPDATE waits SET state = 'answered', answer = '{}', closed_at = now()
WHERE conversation_id = @conversation_id AND state = 'open' AND kind = ANY(@kinds::text[]) AND subject = @subject;

-- name: CancelUnder :exec
UPDATE waits SET state = 'cancelled', closed_at = now()
WHERE conversation_id = @conversation_id AND state = 'open' AND reply_seq = 0 AND starts_with(subject, @prefix::text);

-- name: AwaitedComputers :many
SELECT DISTINCT subject FROM waits WHERE kind = 'computer';

-- name: AwaitingComputer :many
SELECT conversation_id FROM waits WHERE kind = 'computer' AND subject = @subject ORDER BY created_at;

-- name: EndForComputer :execrows
DELETE FROM waits WHERE conversation_id = @conversation_id AND reply_seq = 0 AND kind = 'computer';
