-- name: Record :exec
INSERT INTO audit_log (actor_id, actor, address, action, subject, detail)
VALUES (@actor_id, @actor, @address, @action, @subject, (@detail::text)::json);

-- name: List :many
SELECT * FROM audit_log WHERE id < @before ORDER BY id DESC LIMIT @max_rows;

-- name: TrimRefusals :exec
DELETE FROM audit_log WHERE action = 'login.refuse'
AND id <= (SELECT r.id FROM audit_log r WHERE r.action = 'login.refuse' ORDER BY r.id DESC OFFSET @kept LIMIT 1);
