-- name: Get :one
SELECT issuer, client_id FROM sso_provider;

-- name: Set :exec
INSERT INTO sso_provider (issuer, client_id) VALUES (@issuer, @client_id)
ON CONFLICT (only_row) DO UPDATE SET issuer = excluded.issuer, client_id = excluded.client_id;

-- name: Delete :exec
DELETE FROM sso_provider;
