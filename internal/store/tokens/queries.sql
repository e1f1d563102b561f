-- name: Create :exec
INSERT INTO tokens (id, account_id, kind, name, hash, expires_at)
VALUES (@id, @account_id, @kind, @name, @hash, now() + nullif(sqlc.arg(seconds)::bigint, 0) * interval '1 second');

-- name: Find :one
SELECT t.id, t.kind, t.account_id, a.username, a.admin
FROM tokens t JOIN accounts a ON a.id = t.account_id
WHERE t.hash = @hash AND NOT a.disabled AND (t.expires_at IS NULL OR t.expires_at > now());

-- name: Delete :execrows
DELETE FROM tokens WHERE id = @id AND account_id = @account_id;

-- name: DeleteKind :exec
DELETE FROM tokens WHERE account_id = @account_id AND kind = @kind;
