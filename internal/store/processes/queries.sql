-- name: Save :exec
INSERT INTO processes (id, conversation_id, command, mode, pid, start_time, started_at)
VALUES (@id, @conversation_id, @command, @mode, @pid, @start_time, @started_at)
ON CONFLICT (id) DO UPDATE SET mode = excluded.mode;

-- name: Delete :exec
DELETE FROM processes WHERE id = @id;

-- name: List :many
SELECT * FROM processes ORDER BY started_at;
