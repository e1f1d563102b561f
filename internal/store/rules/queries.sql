-- name: Add :one
INSERT INTO permission_rules (account_id, project_id, tool, command, action)
VALUES (@account_id, nullif(@project_id::text, ''), @tool, @command, @action) RETURNING *;

-- name: List :many
SELECT * FROM permission_rules WHERE account_id = @account_id ORDER BY id;

-- name: Delete :execrows
DELETE FROM permission_rules WHERE id = @id AND account_id = @account_id;

-- name: Authority :many
SELECT a.tools, a.plugins, a.admin, a.preset_settings, a.settings, root.yolo, root.accept_edits,
    (c.read_only OR c.clamped)::boolean AS read_only,
    -- Whether an administrator works on the server in, or above, a directory that others can write.
    (a.admin AND EXISTS (
        SELECT FROM projects own, projects h
        WHERE own.id = c.project_id AND own.kind = 'host' AND h.kind = 'host'
          AND (starts_with(h.path || '/', rtrim(own.path, '/') || '/') OR starts_with(h.path || '/', rtrim(c.work_dir, '/') || '/')
            OR starts_with(c.work_dir || '/', h.path || '/'))
          AND EXISTS (SELECT FROM project_members hm JOIN accounts other ON other.id = hm.account_id WHERE hm.project_id = h.id AND NOT other.admin)
    ))::boolean AS exposed,
    r.tool, r.command, r.action
FROM conversations c
JOIN conversations root ON root.id = c.root_id
JOIN accounts a ON a.id = c.account_id AND NOT a.disabled
JOIN project_members m ON m.account_id = c.account_id AND m.project_id = c.project_id
LEFT JOIN permission_rules r ON r.account_id = c.account_id AND (r.project_id IS NULL OR r.project_id = c.project_id)
WHERE c.id = @conversation_id
ORDER BY r.id;
