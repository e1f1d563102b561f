-- name: Begin :exec
INSERT INTO imports (conversation_id, account_id) VALUES (@conversation_id, @account_id);

-- name: Close :one
DELETE FROM imports WHERE conversation_id = @conversation_id RETURNING account_id;

-- name: Unfinished :many
SELECT conversation_id FROM imports;

-- name: SetBranch :exec
WITH unsearchable AS (DELETE FROM search_texts s WHERE s.conversation_id = @id AND s.seq = ANY(@inactive::bigint[])),
     abandoned AS (UPDATE entries e SET active = false WHERE e.conversation_id = @id AND e.seq = ANY(@inactive::bigint[]))
UPDATE conversations c SET leaf = @last_seq, last_seq = @last_seq WHERE c.id = @id;

-- name: DropBatch :execrows
WITH next AS (SELECT n.seq FROM entries n WHERE n.conversation_id = @conversation_id ORDER BY n.seq LIMIT @max_rows),
     unsearchable AS (DELETE FROM search_texts s WHERE s.conversation_id = @conversation_id AND s.seq IN (SELECT seq FROM next))
DELETE FROM entries e WHERE e.conversation_id = @conversation_id AND e.seq IN (SELECT seq FROM next);

-- name: Hold :many
SELECT account_id FROM imports WHERE conversation_id = @conversation_id FOR UPDATE;

-- name: RemoveFiles :exec
INSERT INTO artifact_intents (computer_id, account_id, conversation_id, whole) VALUES ('', @account_id, @conversation_id, true);
