-- name: List :many
SELECT markdown FROM agent_definitions ORDER BY name;

-- name: Save :exec
INSERT INTO agent_definitions (name, markdown) VALUES (@name, @markdown) ON CONFLICT (name) DO UPDATE SET markdown = excluded.markdown;

-- name: Delete :execrows
DELETE FROM agent_definitions WHERE name = @name;
