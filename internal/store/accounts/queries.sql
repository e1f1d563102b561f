-- name: Create :one
INSERT INTO accounts (username, admin, tools) VALUES (@username, @admin, @tools) RETURNING *;

-- name: Get :one
SELECT * FROM accounts WHERE id = @id;

-- name: GetByUsername :one
SELECT * FROM accounts WHERE lower(username) = lower(@username);

-- name: FirstAdmin :one
SELECT * FROM accounts WHERE admin ORDER BY id LIMIT 1;

-- name: SetPassword :exec
UPDATE accounts SET password_hash = @password_hash WHERE id = @id;

-- name: SetInstructions :exec
UPDATE accounts SET instructions = @instructions WHERE id = @id;
