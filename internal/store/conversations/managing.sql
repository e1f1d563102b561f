-- name: ByTokens :many
WITH ranked AS (
    SELECT c.id, coalesce(u.input + u.output + u.cache_read + u.cache_write - u.tokens_at_reset, 0)::bigint AS tokens
    FROM conversations c LEFT JOIN usage_by_conversation u ON u.conversation_id = c.id
    WHERE c.parent_id IS NULL AND NOT is_empty(c)
      AND (@work_dir::text = '' OR c.work_dir = @work_dir)
      AND (NOT @pinned_only::boolean OR c.pinned_at IS NOT NULL)
      AND (cardinality(@statuses::text[]) = 0 OR c.status::text = ANY(@statuses::text[]))
), page AS (
    SELECT r.id, r.tokens FROM ranked r WHERE (r.tokens, r.id) < (@before_tokens::bigint, @before_id::text)
    ORDER BY r.tokens DESC, r.id DESC LIMIT @max_rows
)
SELECT l.* FROM page p JOIN conversations l ON l.id = p.id ORDER BY p.tokens DESC, p.id DESC;

-- name: Summaries :many
-- Open waits and running workflows are few, so each is read once for the whole page.
WITH asking AS (
    SELECT o.root_id, count(*) AS open_waits, bool_or(w.kind = 'plan') AS plan_submitted
    FROM waits w JOIN conversations o ON o.id = w.conversation_id WHERE w.state = 'open' AND w.kind <> 'result' GROUP BY o.root_id
), recovering AS (
    SELECT d.parent_id, count(DISTINCT d.workflow_id) AS workflows
    FROM delegation_calls d JOIN conversations child ON child.id = d.child_id
    WHERE d.status = 'running' AND d.workflow_id <> '' AND child.recovery_attempts > 0 GROUP BY d.parent_id
)
SELECT c.id, a.username AS owner,
    coalesce(u.input + u.output + u.cache_read + u.cache_write - u.tokens_at_reset, 0)::bigint AS tokens,
    coalesce(u.cost - u.cost_at_reset, 0)::bigint AS cost, coalesce(u.unpriced > u.unpriced_at_reset, false)::boolean AS unpriced,
    coalesce(k.open_waits, 0)::integer AS open_waits, coalesce(k.plan_submitted, false)::boolean AS plan_submitted,
    coalesce(r.workflows, 0)::integer AS recovering_workflows
FROM conversations c JOIN accounts a ON a.id = c.account_id
LEFT JOIN usage_by_conversation u ON u.conversation_id = c.id
LEFT JOIN asking k ON k.root_id = c.id LEFT JOIN recovering r ON r.parent_id = c.id
WHERE c.id = ANY(ARRAY(SELECT unnest(@ids::text[])));

-- name: PruneEmpty :many
-- A send holds the row, which is then skipped, or has changed it before it is locked here.
DELETE FROM conversations WHERE id = ANY(ARRAY(
    SELECT c.id FROM conversations c
    WHERE c.parent_id IS NULL AND is_empty(c) AND c.active_at < now() - make_interval(secs => @idle_seconds::float8)
      AND NOT EXISTS (SELECT FROM attachments a WHERE a.conversation_id = c.id)
    LIMIT @max_rows FOR UPDATE SKIP LOCKED
)) RETURNING *;

-- name: Fork :exec
INSERT INTO conversations (id, account_id, project_id, title, work_dir, search_path, model, reasoning_level, core, yolo, accept_edits,
    root_id, ancestors, read_only, type_read_only, agent_type, role_prompt, plan_mode, family_id, leaf, last_seq)
SELECT @id::text, s.account_id, s.project_id, @title::text, s.work_dir, s.search_path, s.model, s.reasoning_level, s.core, false, false,
    @id::text, '{}', false, false, '', '', s.plan_mode, @family_id::text, @entries::bigint, @entries::bigint
FROM conversations s WHERE s.id = @source_id;

-- name: TitlesDue :many
SELECT id FROM conversations
WHERE title_tries > 0 AND title <> '' AND status IN ('idle', 'waiting') AND title_due_at <= now() ORDER BY id LIMIT @max_rows;

-- name: SpendTitleTry :one
UPDATE conversations SET title_tries = title_tries - 1
WHERE id = @id AND title_tries > 0 AND title <> '' AND status IN ('idle', 'waiting') AND title_due_at <= now() RETURNING *;

-- name: PutOffTitle :exec
UPDATE conversations SET title_due_at = now() + make_interval(secs => @seconds::float8) WHERE id = @id;

-- name: SettleTitle :execrows
UPDATE conversations SET title = @title, title_tries = NULL WHERE id = @id AND title_tries IS NOT NULL;
