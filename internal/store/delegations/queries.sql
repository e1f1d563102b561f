-- name: Open :exec
INSERT INTO delegation_calls (id, parent_id, child_id, name, after_seq, unattended, workflow_id)
VALUES (@id, @parent_id, @child_id, @name, @after_seq, @unattended, @workflow_id);

-- name: End :execrows
UPDATE delegation_calls SET status = @status, result = @result, ended_at = now() WHERE id = @id AND status = 'running';

-- name: Get :one
SELECT * FROM delegation_calls WHERE id = @id;

-- name: OpenOfChild :one
SELECT * FROM delegation_calls WHERE child_id = @child_id AND status = 'running';

-- name: OpenOfParent :many
SELECT * FROM delegation_calls WHERE parent_id = @parent_id AND status = 'running' ORDER BY child_id;

-- name: Untaken :many
SELECT d.* FROM workflow_nodes n JOIN delegation_calls d ON d.id = n.call_id
WHERE n.workflow_id = @workflow_id AND n.status = 'running' AND d.status <> 'running';

-- name: Latest :one
SELECT * FROM delegation_calls WHERE parent_id = @parent_id AND child_id = @child_id ORDER BY started_at DESC LIMIT 1;

-- name: LatestOfEach :many
SELECT l.id, l.parent_id, l.child_id, l.name, l.after_seq, l.unattended, l.workflow_id, l.status, ''::bytea AS result, l.started_at, l.ended_at
FROM (SELECT DISTINCT ON (d.child_id) * FROM delegation_calls d WHERE d.parent_id = @parent_id ORDER BY d.child_id, d.started_at DESC) l
WHERE l.ended_at IS NULL OR l.ended_at > @ended_after::timestamptz
ORDER BY l.started_at DESC LIMIT @max_rows;

-- name: Live :many
SELECT id::text, ((SELECT count(*) FROM delegation_calls d WHERE d.parent_id = id_list.id AND d.status = 'running' AND d.workflow_id = '')
    + (SELECT count(*) FROM workflows w WHERE w.conversation_id = id_list.id AND w.status = 'running'))::integer AS live
FROM (SELECT unnest(@ids::text[]) COLLATE "C" AS id) id_list;

-- name: WithChildren :many
SELECT c.id FROM conversations c WHERE c.id = ANY(@ids::text[]) AND EXISTS (SELECT FROM delegation_calls d WHERE d.parent_id = c.id);

-- name: Activity :one
SELECT EXISTS (SELECT FROM processes p WHERE p.conversation_id = c.id AND p.mode = 'job') AS has_job,
    (EXISTS (SELECT FROM delegation_calls d WHERE d.parent_id = c.id AND d.status = 'running')
        OR EXISTS (SELECT FROM workflows w WHERE w.conversation_id = c.id AND w.status = 'running'))::boolean AS has_children,
    extract(epoch FROM now() - greatest(c.active_at,
        (SELECT e.created_at FROM entries e WHERE e.conversation_id = c.id AND e.seq = c.last_seq)))::float8 AS quiet_seconds
FROM conversations c WHERE c.id = @id;

-- name: Due :many
-- The children that may have settled, stalled or gone.
SELECT d.child_id FROM delegation_calls d LEFT JOIN conversations c ON c.id = d.child_id
WHERE d.status = 'running'
  AND (c.id IS NULL OR c.status IN ('idle', 'failed') OR (c.status = 'working' AND c.active_at < now() - sqlc.arg(stall_millis)::bigint * interval '1 millisecond'));

-- name: FindRequest :one
SELECT subject_id, result_id FROM delegation_requests WHERE conversation_id = @conversation_id AND tool_call_id = @tool_call_id;

-- name: NoteRequest :exec
INSERT INTO delegation_requests (conversation_id, tool_call_id, subject_id, result_id) VALUES (@conversation_id, @tool_call_id, @subject_id, @result_id);

-- name: CountOpen :one
SELECT count(*) FROM delegation_calls WHERE parent_id = @parent_id AND status = 'running';
