-- name: Get :one
SELECT revision, document FROM settings;

-- name: Replace :execrows
UPDATE settings SET revision = revision + 1, document = @document WHERE revision = @revision;

-- name: Lock :exec
SELECT FROM settings FOR UPDATE;
