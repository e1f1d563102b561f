-- name: IntendClear :exec
SELECT intend_removal(c.id, c.account_id, c.project_id, false) FROM conversations c WHERE c.id = @conversation_id;

-- name: IntendLeaving :exec
INSERT INTO artifact_intents (computer_id, account_id, conversation_id, whole, name)
SELECT coalesce(here.id, ''), c.account_id, c.id, false, @name
FROM conversations c LEFT JOIN computers here ON here.id = c.project_id LEFT JOIN computers there ON there.id = @project_id
WHERE c.id = @conversation_id AND here.id IS DISTINCT FROM there.id;

-- name: Targets :many
SELECT DISTINCT computer_id FROM artifact_intents ORDER BY computer_id;

-- name: Due :many
SELECT id, account_id, conversation_id, whole, name, extract(epoch FROM clock_timestamp() - created_at)::float8 AS age_seconds
FROM artifact_intents WHERE computer_id = @computer_id AND id > @after ORDER BY id LIMIT @max_rows;

-- name: Done :exec
DELETE FROM artifact_intents WHERE id = @id;

-- name: Drop :exec
DELETE FROM artifact_intents WHERE computer_id = @computer_id;
