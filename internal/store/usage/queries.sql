-- name: Record :exec
-- The ledgers add the receipt only if it is new, so a repeat changes nothing.
WITH receipt AS (
    INSERT INTO usage_receipts (id, account_id, input, output, cache_read, cache_write, cost, failed,
        conversation_id, provider, provider_account, model, purpose, surface)
    VALUES (@id, @account_id, @input, @output, @cache_read, @cache_write, sqlc.narg(cost), @failed,
        @conversation_id, @provider, @provider_account, @model, @purpose, @surface)
    ON CONFLICT DO NOTHING
    RETURNING *, (created_at AT TIME ZONE 'UTC')::date AS day, (cost IS NULL)::integer AS unpriced, coalesce(cost, 0) AS known_cost
), by_conversation AS (
    INSERT INTO usage_by_conversation AS l (conversation_id, requests, unpriced, input, output, cache_read, cache_write, cost)
    SELECT conversation_id, 1, unpriced, input, output, cache_read, cache_write, known_cost FROM receipt WHERE conversation_id <> ''
    ON CONFLICT (conversation_id) DO UPDATE SET
        requests = l.requests + 1, unpriced = l.unpriced + excluded.unpriced, cost = l.cost + excluded.cost,
        input = l.input + excluded.input, output = l.output + excluded.output,
        cache_read = l.cache_read + excluded.cache_read, cache_write = l.cache_write + excluded.cache_write
), by_origin AS (
    INSERT INTO usage_by_origin AS l (day, account_id, surface, computer, requests, unpriced, input, output, cache_read, cache_write, cost)
    SELECT day, account_id, surface, @computer::text, 1, unpriced, input, output, cache_read, cache_write, known_cost FROM receipt
    ON CONFLICT (account_id, day, surface, computer) DO UPDATE SET
        requests = l.requests + 1, unpriced = l.unpriced + excluded.unpriced, cost = l.cost + excluded.cost,
        input = l.input + excluded.input, output = l.output + excluded.output,
        cache_read = l.cache_read + excluded.cache_read, cache_write = l.cache_write + excluded.cache_write
    RETURNING l.day
)
-- Joining by_origin fixes the order in which the shared rows are locked.
INSERT INTO usage_by_provider AS l (day, provider, provider_account, model, requests, unpriced, input, output, cache_read, cache_write, cost)
SELECT by_origin.day, provider, provider_account, model, 1, unpriced, input, output, cache_read, cache_write, known_cost FROM receipt, by_origin
ON CONFLICT (provider_account, day, provider, model) DO UPDATE SET
    requests = l.requests + 1, unpriced = l.unpriced + excluded.unpriced, cost = l.cost + excluded.cost,
    input = l.input + excluded.input, output = l.output + excluded.output,
    cache_read = l.cache_read + excluded.cache_read, cache_write = l.cache_write + excluded.cache_write;

-- name: CountTurn :exec
INSERT INTO usage_by_origin AS l (day, account_id, surface, computer, turns, errors)
VALUES ((now() AT TIME ZONE 'UTC')::date, @account_id, @surface, @computer, 1, (@failed::boolean)::integer)
ON CONFLICT (account_id, day, surface, computer) DO UPDATE SET turns = l.turns + 1, errors = l.errors + excluded.errors;

-- name: OfConversations :many
-- The subquery hides the array's length, or this would be planned anew each time.
SELECT * FROM usage_by_conversation WHERE conversation_id = ANY(ARRAY(SELECT unnest(@ids::text[])));
