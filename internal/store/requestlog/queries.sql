-- name: Write :exec
SELECT log_request(@log_id::text, @number::bigint, @seq::bigint, @size::integer, @shared::integer, @diverges::boolean, @failed::boolean,
    @added::bytea, @bodies::bytea[], @digest::bytea, @inserts::text, @purpose::text, @model::text, @receipt_id::text);

-- name: HoldConversation :many
SELECT id FROM conversations WHERE id = @id FOR KEY SHARE;

-- name: HoldAccount :many
SELECT id FROM accounts WHERE id = @id FOR KEY SHARE;

-- name: Open :one
INSERT INTO request_logs AS l (id) VALUES (@id) ON CONFLICT (id) DO UPDATE SET last_at = now() RETURNING l.last_number;

-- name: Bounds :one
SELECT first_number, last_number FROM request_logs WHERE id = @id;

-- name: Chain :many
SELECT r.number, r.shared, r.whole, r.added, r.digest FROM requests r
WHERE r.log_id = @log_id AND r.number <= @upto AND r.number >= coalesce((
    SELECT max(s.number) FROM requests s WHERE s.log_id = @log_id AND s.number <= @upto AND s.whole
), 0)
ORDER BY r.number;

-- name: Sizes :many
SELECT hash, length(body) AS size FROM request_segments WHERE log_id = @log_id AND hash = ANY(@hashes::bytea[]);

-- name: Segments :many
SELECT body FROM request_segments WHERE log_id = @log_id AND hash = ANY(@hashes::bytea[]);

-- name: Requests :many
SELECT r.number, r.created_at, r.seq, r.size, r.shared, r.diverges, r.failed, r.inserts, r.purpose, r.model, r.receipt_id,
    (length(r.added) / 32 + CASE WHEN r.whole THEN 0 ELSE r.shared END)::integer AS segments, u.input, u.output, u.cache_read, u.cache_write, u.cost
FROM requests r LEFT JOIN usage_receipts u ON u.id = r.receipt_id
WHERE r.log_id = @log_id AND r.number <= @upto ORDER BY r.number DESC LIMIT @max_rows;

-- name: Logs :many
SELECT l.id, (l.last_number - l.first_number + 1)::bigint AS requests, l.bytes, l.last_at,
    coalesce(c.id, '')::text AS conversation_id, coalesce(c.title, '')::text AS title, coalesce(a.username, '')::text AS username
FROM (
    SELECT * FROM request_logs p
    WHERE p.last_number >= p.first_number AND (@conversation_id::text = '' OR p.id IN (@conversation_id, @conversation_id || '.chores'))
      AND (p.last_at, p.id) < (@before_at::timestamptz, @before_id::text)
    ORDER BY p.last_at DESC, p.id DESC LIMIT @max_rows
) l
LEFT JOIN conversations c ON c.id = split_part(l.id, '.', 1)
LEFT JOIN accounts a ON a.id = coalesce(c.account_id, substring(l.id FROM '^account\.(\d+)$')::bigint)
ORDER BY l.last_at DESC, l.id DESC;

-- name: Stored :one
SELECT coalesce(sum(last_number - first_number + 1), 0)::bigint AS requests, coalesce(sum(bytes), 0)::bigint AS bytes FROM request_logs;

-- name: CountExpired :one
SELECT count(*) FROM requests WHERE created_at < now() - make_interval(secs => @age_seconds::float8);

-- name: Due :many
SELECT l.id FROM request_logs l
WHERE l.id > @after AND (l.untidy OR now() - make_interval(secs => @age_seconds::float8) > (
    SELECT r.created_at FROM requests r WHERE r.log_id = l.id ORDER BY r.number LIMIT 1))
ORDER BY l.id LIMIT @max_rows;

-- name: LockConversation :many
SELECT owned FROM conversations WHERE id = @id FOR NO KEY UPDATE;

-- name: VoidCaches :exec
UPDATE conversations SET epoch = epoch + 1, last_write = 0 WHERE id = @id;

-- name: Lock :one
SELECT first_number, last_number FROM request_logs WHERE id = @id FOR NO KEY UPDATE;

-- name: Oldest :many
SELECT number, (length(added) + octet_length(inserts))::bigint AS size, (created_at < now() - make_interval(secs => @age_seconds::float8))::boolean AS expired
FROM requests WHERE log_id = @log_id ORDER BY number LIMIT @max_rows;

-- name: MakeWhole :exec
WITH before AS (SELECT length(b.added) AS size FROM requests b WHERE b.log_id = @log_id AND b.number = @number),
     changed AS (UPDATE requests r SET added = @added, whole = true WHERE r.log_id = @log_id AND r.number = @number)
UPDATE request_logs l SET bytes = l.bytes + length(@added::bytea) - before.size FROM before WHERE l.id = @log_id;

-- name: DropRequests :exec
WITH dropped AS (
    DELETE FROM requests r WHERE r.log_id = @log_id AND r.number <= @upto RETURNING length(r.added) + octet_length(r.inserts) AS size
)
UPDATE request_logs l SET first_number = sqlc.arg(upto)::bigint + 1, untidy = true, bytes = l.bytes - (SELECT coalesce(sum(size), 0) FROM dropped) WHERE l.id = @log_id;

-- name: FirstHashes :many
SELECT added FROM requests WHERE log_id = @log_id ORDER BY number LIMIT 1;

-- name: SegmentsAfter :many
SELECT hash, added_by, length(body)::bigint AS size FROM request_segments WHERE log_id = @log_id AND hash > @after ORDER BY hash LIMIT @max_rows;

-- name: DropSegments :exec
WITH dropped AS (DELETE FROM request_segments s WHERE s.log_id = @log_id AND s.hash = ANY(@hashes::bytea[]) RETURNING length(s.body) AS size)
UPDATE request_logs l SET untidy = @untidy, bytes = l.bytes - (SELECT coalesce(sum(size), 0) FROM dropped) WHERE l.id = @log_id;
