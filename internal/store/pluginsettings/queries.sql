-- name: Get :one
SELECT revision, document FROM plugin_settings WHERE plugin = @plugin AND layer = @layer AND coalesce(account_id, 0) = @account_id::bigint;

-- name: Keys :many
SELECT plugin, layer, coalesce(account_id, 0)::bigint AS account_id FROM plugin_settings;

-- name: Insert :execrows
INSERT INTO plugin_settings (plugin, layer, account_id, revision, document)
VALUES (@plugin, @layer, nullif(sqlc.arg(account_id)::bigint, 0), sqlc.arg(revision)::bigint + 1, @document) ON CONFLICT DO NOTHING;

-- name: Update :execrows
UPDATE plugin_settings SET revision = revision + 1, document = @document
WHERE plugin = @plugin AND layer = @layer AND coalesce(account_id, 0) = @account_id::bigint AND revision = @revision;
