-- name: Create :exec
INSERT INTO workflows (id, conversation_id, title, fork_seq, unattended, by_person)
VALUES (@id, @conversation_id, @title, @fork_seq, @unattended, @by_person);

-- name: Get :one
SELECT * FROM workflows WHERE id = @id;

-- name: OfConversation :many
SELECT * FROM workflows WHERE conversation_id = @conversation_id AND (status = 'running' OR NOT @only_running::boolean) ORDER BY created_at;

-- name: OfAccount :many
SELECT w.* FROM workflows w JOIN conversations c ON c.id = w.conversation_id
WHERE c.account_id = @account_id AND (@before::text = '' OR w.id < @before) ORDER BY w.id DESC LIMIT @max_rows;

-- name: Running :many
SELECT id FROM workflows WHERE status = 'running';

-- name: TakeStep :execrows
UPDATE workflows SET steps = steps + 1 WHERE id = @id AND steps = @steps AND generation = @generation AND status = 'running';

-- name: End :exec
UPDATE workflows SET status = @status, ended_at = now() WHERE id = @id AND generation = @generation AND status = 'running';

-- name: Resume :execrows
UPDATE workflows SET status = 'running', ended_at = NULL, generation = generation + 1, unattended = @unattended, by_person = @by_person
WHERE id = @id AND generation = @generation AND status IN ('error', 'stopped');

-- name: AddNode :exec
INSERT INTO workflow_nodes (workflow_id, id, position, deps, approval, spec)
VALUES (@workflow_id, @id, @position, @deps, @approval, (@spec::text)::json);

-- name: Nodes :many
-- Without their tasks and notes, which are large and seldom needed.
SELECT n.id, n.deps, n.approval, n.status, n.child_id, n.call_id, (CASE WHEN n.status IN ('error', 'skipped') THEN n.note ELSE '' END)::text AS failure
FROM workflow_nodes n WHERE n.workflow_id = @workflow_id ORDER BY n.position;

-- name: Details :many
SELECT id, spec, note, result_path, output_path FROM workflow_nodes
WHERE workflow_id = @workflow_id AND id = ANY(ARRAY(SELECT unnest(@ids::text[])));

-- name: SetNode :exec
UPDATE workflow_nodes n
SET status = @status, child_id = @child_id, call_id = @call_id, note = @note, result_path = @result_path, output_path = @output_path
FROM workflows w WHERE n.workflow_id = @workflow_id AND n.id = @id AND w.id = n.workflow_id AND w.generation = @generation;

-- name: ResetUnfinished :exec
-- A node whose child had finished when the run was stopped only lacks its result.
UPDATE workflow_nodes n SET note = '', status = CASE WHEN f.finished THEN 'running' ELSE 'pending' END,
    child_id = CASE WHEN f.finished THEN n.child_id ELSE '' END, call_id = CASE WHEN f.finished THEN n.call_id ELSE '' END
FROM (
    SELECT m.id, EXISTS (SELECT FROM delegation_calls d WHERE d.id = m.call_id AND d.status = 'done') AS finished
    FROM workflow_nodes m WHERE m.workflow_id = @workflow_id AND m.status <> 'done'
) f WHERE n.workflow_id = @workflow_id AND n.id = f.id;
