-- name: Get :one
SELECT key_id, sealed FROM secrets WHERE scope = @scope AND name = @name AND coalesce(account_id, 0) = @account_id::bigint;

-- name: Set :exec
INSERT INTO secrets (scope, account_id, name, key_id, sealed)
VALUES (@scope, nullif(sqlc.arg(account_id)::bigint, 0), @name, @key_id, @sealed)
ON CONFLICT (scope, name, account_id) DO UPDATE SET key_id = excluded.key_id, sealed = excluded.sealed;

-- name: Delete :exec
DELETE FROM secrets WHERE scope = @scope AND name = @name AND coalesce(account_id, 0) = @account_id::bigint;

-- name: KeyIDs :many
SELECT DISTINCT key_id FROM secrets;

-- name: NotUnderKey :many
SELECT scope, coalesce(account_id, 0)::bigint AS account_id, name, key_id, sealed FROM secrets WHERE key_id <> @key_id;

-- name: Reseal :execrows
UPDATE secrets SET key_id = @key_id, sealed = @sealed
WHERE scope = @scope AND name = @name AND coalesce(account_id, 0) = @account_id::bigint AND sealed = @before;
