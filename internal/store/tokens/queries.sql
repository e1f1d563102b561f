-- name: Create :exec
INSERT INTO tokens (id, account_id, kind, name, hash, expires_at)
VALUES (@id, @account_id, @kind, @name, @hash, now() + nullif(sqlc.arg(seconds)::bigint, 0) * interval '1 second');

-- name: Find :one
SELECT t.id, t.kind, t.account_id, a.username, a.admin, a.plugins
FROM tokens t JOIN accounts a ON a.id = t.account_id
WHERE t.hash = @hash AND a.kind = 'person' AND NOT a.disabled AND (t.expires_at IS NULL OR t.expires_at > now());

-- name: List :many
SELECT id, kind, name, created_at, expires_at FROM tokens
WHERE account_id = @account_id AND kind <> 'setup' AND (expires_at IS NULL OR expires_at > now())
ORDER BY created_at, id;

-- name: Delete :one
DELETE FROM tokens WHERE id = @id AND account_id = @account_id RETURNING id, kind, name, created_at, expires_at;

-- name: DeleteKind :execrows
DELETE FROM tokens WHERE account_id = @account_id AND kind = @kind AND id <> @except_id;

-- name: DeleteExpired :exec
DELETE FROM tokens WHERE account_id = @account_id AND expires_at <= now();
