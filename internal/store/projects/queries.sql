-- name: Create :one
INSERT INTO projects (id, name, kind, path) VALUES (@id, @name, @kind, @path) RETURNING *;

-- name: AddMember :exec
INSERT INTO project_members (account_id, project_id) VALUES (@account_id, @project_id) ON CONFLICT DO NOTHING;

-- name: ListFor :many
SELECT p.* FROM projects p JOIN project_members m ON m.project_id = p.id
WHERE m.account_id = @account_id ORDER BY p.created_at, p.id;
