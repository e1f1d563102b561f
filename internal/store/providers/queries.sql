-- name: Save :exec
INSERT INTO providers (name, api, base_url, ca_cert, idle_seconds, models)
VALUES (@name, @api, @base_url, @ca_cert, @idle_seconds, @models)
ON CONFLICT (name) DO UPDATE SET api = excluded.api, base_url = excluded.base_url, ca_cert = excluded.ca_cert,
    idle_seconds = excluded.idle_seconds, models = excluded.models;

-- name: List :many
SELECT * FROM providers ORDER BY created_at, name;

-- name: Delete :execrows
DELETE FROM providers WHERE name = @name;

-- name: SaveAccount :exec
INSERT INTO provider_accounts (id, provider, label, paused, monthly_cap) VALUES (@id, @provider, @label, @paused, sqlc.narg(monthly_cap))
ON CONFLICT (id) DO UPDATE SET label = excluded.label, paused = excluded.paused, monthly_cap = excluded.monthly_cap;

-- name: ListAccounts :many
SELECT * FROM provider_accounts ORDER BY created_at, id;

-- name: DeleteAccount :execrows
DELETE FROM provider_accounts WHERE id = @id AND provider = @provider;
