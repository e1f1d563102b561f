-- name: InsertSegment :exec
-- Other bytes under a known hash break the NOT NULL constraint, and so fail.
INSERT INTO request_segments AS s (conversation_id, hash, body) VALUES (@conversation_id, @hash, @body)
ON CONFLICT (conversation_id, hash) DO UPDATE SET body = NULL WHERE s.body <> excluded.body;

-- name: InsertRequest :exec
INSERT INTO requests (conversation_id, number, shared, added, digest, inserts, receipt_id)
VALUES (@conversation_id, @number, @shared, @added, @digest, @inserts, @receipt_id);

-- name: Chain :many
-- A request that shares nothing starts a chain, so nothing before it is read.
SELECT r.number, r.shared, r.added, r.digest, r.inserts FROM requests r
WHERE r.conversation_id = @conversation_id AND r.number <= @upto AND r.number >= coalesce((
    SELECT max(s.number) FROM requests s WHERE s.conversation_id = @conversation_id AND s.number <= @upto AND s.shared = 0
), 0)
ORDER BY r.number;

-- name: Segments :many
SELECT hash, body FROM request_segments WHERE conversation_id = @conversation_id AND hash = ANY(@hashes::bytea[]);
