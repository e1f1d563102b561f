-- name: Begin :exec
WITH closing AS (UPDATE projects SET closed = true WHERE id = @project_id)
INSERT INTO project_deletions (project_id, asked_by_id, asked_by, delete_files, paths, participants)
VALUES (@project_id, @asked_by_id, @asked_by, @delete_files, @paths, @participants);

-- name: Get :one
SELECT * FROM project_deletions WHERE project_id = @project_id;

-- name: Open :many
SELECT project_id FROM project_deletions ORDER BY created_at;

-- name: Acknowledge :exec
UPDATE project_deletions SET acknowledged = acknowledged + 1, kept = @kept, blocked_by = '', reason = ''
WHERE project_id = @project_id AND acknowledged = @acknowledged;

-- name: Block :exec
UPDATE project_deletions SET blocked_by = @blocked_by, reason = @reason WHERE project_id = @project_id;

-- name: Stranded :many
SELECT a.username FROM project_members m JOIN accounts a ON a.id = m.account_id
WHERE m.project_id = @project_id AND a.kind = 'person' AND NOT a.admin AND NOT EXISTS (
    SELECT FROM project_members o JOIN projects p ON p.id = o.project_id WHERE o.account_id = a.id AND p.id <> @project_id AND NOT p.closed
) ORDER BY a.username;

-- name: Busy :many
SELECT c.id FROM conversations c WHERE c.project_id = @project_id AND (
    c.status IN ('working', 'waiting')
    OR EXISTS (SELECT FROM delegation_calls d WHERE d.parent_id = c.id AND d.status = 'running')
    OR EXISTS (SELECT FROM delegation_calls d WHERE d.child_id = c.id AND d.status = 'running')
    OR EXISTS (SELECT FROM workflows w WHERE w.conversation_id = c.id AND w.status = 'running')
    OR EXISTS (SELECT FROM processes p WHERE p.conversation_id = c.id)
) ORDER BY cardinality(c.ancestors), c.id;

-- name: Count :one
SELECT count(*) FROM conversations c WHERE project_id = @project_id AND parent_id IS NULL AND NOT is_empty(c);

-- name: Refuges :many
-- Each person who has a conversation there, with their oldest other project.
SELECT DISTINCT ON (a.id) a.id AS account_id, p.id AS project_id, p.path
FROM accounts a JOIN project_members m ON m.account_id = a.id JOIN projects p ON p.id = m.project_id
WHERE a.kind = 'person' AND NOT p.closed AND a.id IN (SELECT c.account_id FROM conversations c WHERE c.project_id = @project_id)
ORDER BY a.id, p.kind = 'local', p.created_at, p.id;

-- name: Rebind :exec
-- The note waits in the inbox for the next message. Nothing stays allowed that was allowed for another place.
WITH moved AS (
    UPDATE conversations c SET project_id = @to_id, work_dir = @path, yolo = false, accept_edits = false
    WHERE c.project_id = @project_id AND c.account_id = @account_id AND c.parent_id IS NULL RETURNING c.id, c.leaf
)
INSERT INTO inbox (conversation_id, key, id, kind, payload)
SELECT moved.id, 'move:' || @note_id::text, @note_id::text, 'input', (@note::text)::json FROM moved WHERE moved.leaf > 0;

-- name: Unbind :exec
UPDATE conversations SET project_id = '',
    status = CASE WHEN parent_id IS NOT NULL AND status = 'idle' THEN 'failed' ELSE status END,
    failure = CASE WHEN parent_id IS NOT NULL THEN @failure ELSE failure END
WHERE project_id = @project_id;

-- name: Recent :many
SELECT id, account_id FROM conversations WHERE project_id = @project_id AND parent_id IS NULL ORDER BY active_at DESC LIMIT @max_rows;

-- name: Remove :exec
WITH presets_changed AS (
    UPDATE presets SET revision = revision + 1 WHERE presets.id IN (SELECT preset_id FROM preset_projects WHERE project_id = @project_id)
)
DELETE FROM projects WHERE projects.id = @project_id;
