-- name: IntendClear :exec
SELECT give_up_outputs(c, false) FROM conversations c WHERE c.id = @conversation_id;

-- name: IntendLeaving :exec
INSERT INTO artifact_intents (computer_id, account_id, conversation_id, whole, name)
SELECT coalesce(here.id, ''), c.account_id, family_of(c), false, plan_file(c)
FROM conversations c LEFT JOIN computers here ON here.id = c.project_id LEFT JOIN computers there ON there.id = @project_id
WHERE c.id = @conversation_id AND here.id IS DISTINCT FROM there.id;

-- name: Targets :many
SELECT DISTINCT computer_id FROM artifact_intents ORDER BY computer_id;

-- name: Due :many
SELECT i.id, i.account_id, i.conversation_id, i.whole, i.name, extract(epoch FROM clock_timestamp() - i.created_at)::float8 AS age_seconds,
    i.path, EXISTS (SELECT FROM attachments a WHERE a.id = i.attachment_id AND a.path = i.path) AS referred
FROM artifact_intents i WHERE computer_id = @computer_id AND i.id > @after ORDER BY i.id LIMIT @max_rows;

-- name: Done :exec
DELETE FROM artifact_intents WHERE id = @id;

-- name: Drop :exec
DELETE FROM artifact_intents WHERE computer_id = @computer_id;
