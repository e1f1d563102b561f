-- name: Get :one
SELECT f.last_step, (SELECT count(*) FROM recovery_codes r WHERE r.account_id = f.account_id AND NOT r.used) AS codes_left
FROM second_factors f WHERE f.account_id = @account_id;

-- name: Create :exec
INSERT INTO second_factors (account_id, last_step) VALUES (@account_id, @last_step);

-- name: AddRecoveryCodes :exec
INSERT INTO recovery_codes (account_id, hash) SELECT @account_id, unnest(@hashes::bytea[]);

-- name: Advance :exec
UPDATE second_factors SET last_step = greatest(last_step, @step) WHERE account_id = @account_id;

-- name: RecoveryCodeUsed :one
SELECT used FROM recovery_codes WHERE account_id = @account_id AND hash = @hash FOR UPDATE;

-- name: UseRecoveryCode :exec
UPDATE recovery_codes SET used = true WHERE account_id = @account_id AND hash = @hash;

-- name: Delete :exec
DELETE FROM second_factors WHERE account_id = @account_id;
