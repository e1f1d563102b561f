-- name: IntendClear :exec
SELECT intend_removal(c.id, c.account_id, c.project_id, false) FROM conversations c WHERE c.id = @conversation_id;

-- name: Targets :many
SELECT DISTINCT computer_id FROM artifact_intents ORDER BY computer_id;

-- name: Due :many
SELECT id, account_id, conversation_id, whole, extract(epoch FROM clock_timestamp() - created_at)::float8 AS age_seconds
FROM artifact_intents WHERE computer_id = @computer_id AND id > @after ORDER BY id LIMIT @max_rows;

-- name: Done :exec
DELETE FROM artifact_intents WHERE id = @id;

-- name: Drop :exec
DELETE FROM artifact_intents WHERE computer_id = @computer_id;
