-- name: Create :one
INSERT INTO projects (id, name, kind, path, owner_id) VALUES (@id, @name, @kind, @path, sqlc.narg(owner_id)) RETURNING *;

-- name: Get :one
SELECT * FROM projects WHERE id = @id AND id <> '';

-- name: Members :many
SELECT account_id FROM project_members WHERE project_id = @project_id ORDER BY account_id;

-- name: List :many
SELECT * FROM projects WHERE id <> '' ORDER BY created_at, id;

-- name: ListFor :many
SELECT p.* FROM projects p JOIN project_members m ON m.project_id = p.id
WHERE m.account_id = @account_id ORDER BY p.created_at, p.id;

-- name: AddMember :exec
INSERT INTO project_members (account_id, project_id) SELECT @account_id, unnest(@project_ids::text[]) ON CONFLICT DO NOTHING;

-- name: KeepMemberships :exec
DELETE FROM project_members WHERE account_id = @account_id AND project_id <> ALL(@project_ids::text[]);

-- name: Memberships :many
SELECT account_id, project_id FROM project_members WHERE account_id = ANY(@account_ids::bigint[]) ORDER BY project_id;
