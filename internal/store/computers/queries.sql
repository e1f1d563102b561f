-- name: Pair :exec
INSERT INTO computers (id, account_id, name, token_id, dirs, system, version)
VALUES (@id, @account_id::bigint, @name, @token_id::text, @dirs, @system, @version)
ON CONFLICT (id) DO UPDATE SET token_id = excluded.token_id;

-- name: Get :one
SELECT * FROM computers WHERE id = @id;

-- name: OfToken :one
SELECT * FROM computers WHERE token_id = @token_id::text;

-- name: List :many
SELECT * FROM computers c WHERE c.account_id = @account_id::bigint AND EXISTS (SELECT FROM projects p WHERE p.id = c.id) ORDER BY c.created_at, c.id;

-- name: Offer :exec
WITH moved AS (UPDATE projects SET path = @path WHERE projects.id = @id AND path <> @path)
UPDATE computers SET dirs = @dirs, system = @system, version = @version, last_seen_at = now() WHERE computers.id = @id;

-- name: Seen :exec
UPDATE computers SET last_seen_at = now() WHERE id = @id;

-- name: Count :exec
INSERT INTO computer_activity AS a (computer_id, day, commands, edits) VALUES (@computer_id, (now() AT TIME ZONE 'UTC')::date, @commands, @edits)
ON CONFLICT (computer_id, day) DO UPDATE SET commands = a.commands + excluded.commands, edits = a.edits + excluded.edits;

-- name: Days :many
SELECT day, sum(commands)::bigint AS commands, sum(edits)::bigint AS edits, sum(requests)::bigint AS requests, sum(cost)::bigint AS cost
FROM (
    SELECT a.day, a.commands, a.edits, 0 AS requests, 0 AS cost FROM computer_activity a WHERE a.computer_id = @id
    UNION ALL
    SELECT u.day, 0, 0, u.requests, u.cost FROM usage_by_origin u WHERE u.computer = @id
) counted GROUP BY day ORDER BY day;
