-- name: Create :one
INSERT INTO accounts (username, kind, admin, password_hash, tools, plugins, models, monthly_cap, preset_id, preset_settings)
VALUES (@username, @kind, @admin, @password_hash, @tools, @plugins, @models, sqlc.narg(monthly_cap), nullif(@preset_id::text, ''), @preset_settings)
RETURNING *;

-- name: Get :one
SELECT * FROM accounts WHERE id = @id;

-- name: Lock :one
SELECT * FROM accounts WHERE id = @id FOR NO KEY UPDATE;

-- name: Hold :one
SELECT id FROM accounts WHERE id = @id FOR KEY SHARE;

-- name: GetByUsername :one
SELECT * FROM accounts WHERE lower(username) = lower(@username);

-- name: GetByIdentity :one
SELECT a.* FROM accounts a JOIN external_identities i ON i.account_id = a.id WHERE i.issuer = @issuer AND i.subject = @subject;

-- name: FirstAdmin :one
SELECT * FROM accounts WHERE admin AND NOT disabled ORDER BY id LIMIT 1;

-- name: List :many
SELECT * FROM accounts WHERE id > @after ORDER BY id LIMIT @max_rows;

-- name: Save :one
UPDATE accounts
SET revision = revision + 1, admin = @admin, disabled = @disabled, tools = @tools, plugins = @plugins, models = @models,
    monthly_cap = sqlc.narg(monthly_cap), preset_id = nullif(@preset_id::text, ''), preset_settings = @preset_settings
WHERE id = @id RETURNING *;

-- name: Delete :exec
DELETE FROM accounts WHERE id = @id;

-- name: SetPassword :exec
UPDATE accounts SET password_hash = @password_hash WHERE id = @id;

-- name: SetInstructions :exec
UPDATE accounts SET instructions = @instructions WHERE id = @id;

-- name: SetSettings :execrows
UPDATE accounts SET settings = @settings, settings_revision = settings_revision + 1 WHERE id = @id AND settings_revision = @revision;

-- name: Link :exec
INSERT INTO external_identities (issuer, subject, account_id) VALUES (@issuer, @subject, @account_id);

-- name: Unlink :execrows
DELETE FROM external_identities WHERE account_id = @account_id AND issuer = @issuer;

-- name: Identities :many
SELECT issuer, subject FROM external_identities WHERE account_id = @account_id ORDER BY issuer, subject;
