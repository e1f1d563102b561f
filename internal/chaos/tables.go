package chaos

import (
	"context"
	"fmt"
)

// Each of these queries describes the rows that break a rule.
const (
	leftovers = `
		SELECT format('the conversation %s is %s, and owned is %s', id, status, owned) FROM conversations
		 WHERE status IN ('working', 'waiting') OR owned
		UNION ALL SELECT format('%s is still in the inbox of %s', key, conversation_id) FROM inbox WHERE payload IS NOT NULL
		UNION ALL SELECT format('the %s wait %s of %s is open', kind, id, conversation_id) FROM waits WHERE state = 'open'
		UNION ALL SELECT format('the call of the sub-agent %s is open', child_id) FROM delegation_calls WHERE status = 'running'
		UNION ALL SELECT format('the title of %s is due', id) FROM conversations
		 WHERE title_tries > 0 AND title <> '' AND status = 'idle' AND title_due_at <= now()
		UNION ALL SELECT format('the workflow %s is running', id) FROM workflows WHERE status = 'running'
		UNION ALL SELECT format('the node %s is %s', id, status) FROM workflow_nodes WHERE status IN ('pending', 'waiting', 'running')
		UNION ALL SELECT format('a run of the job %s is open', job_id) FROM plugin_cron.runs WHERE outcome = 'running'
		UNION ALL SELECT format('the process %s of %s is still listed', pid, conversation_id) FROM processes
		UNION ALL SELECT format('the sub-agent %s has no call', id) FROM conversations c
		 WHERE parent_id IS NOT NULL AND NOT EXISTS (SELECT FROM delegation_calls WHERE child_id = c.id)
		UNION ALL SELECT format('the backend %s is idle in a transaction', pid) FROM pg_stat_activity
		 WHERE datname = current_database() AND state LIKE 'idle in%' AND state_change < now() - interval '1 s'`

	wrongNodes = `
		SELECT format('the node %s is %s, and its call is %s', n.id, n.status, coalesce(d.status, 'missing'))
		  FROM workflow_nodes n JOIN workflows w ON w.id = n.workflow_id LEFT JOIN delegation_calls d ON d.id = n.call_id
		 WHERE CASE n.status
		       WHEN 'done' THEN d.status IS DISTINCT FROM 'done'
		       WHEN 'error' THEN w.status <> 'stopped' AND coalesce(d.status = 'done', n.note NOT LIKE '%` + denial + `')
		       END
		UNION ALL SELECT format('the workflow %s is done, and its node %s is %s', w.id, n.id, n.status)
		  FROM workflow_nodes n JOIN workflows w ON w.id = n.workflow_id WHERE w.status = 'done' AND n.status <> 'done'`

	repeatedNodes = `
		SELECT format('the node %s ran %s times', name, count(*)) FROM delegation_calls
		 WHERE workflow_id <> '' GROUP BY name HAVING count(*) > 1`

	amounts      = `sum(input), sum(output), sum(cache_read), sum(cache_write), coalesce(sum(cost), 0)`
	ofLedger     = `ARRAY[sum(requests), sum(unpriced), ` + amounts + `]`
	ofReceipts   = `ARRAY[count(*), count(*) - count(cost), ` + amounts + `]`
	receiptDay   = `(created_at AT TIME ZONE 'UTC')::date`
	wrongLedgers = `
		WITH kept (what, amounts) AS (
			SELECT concat_ws(' ', 'provider', day, provider, provider_account, model), ` + ofLedger + ` FROM usage_by_provider GROUP BY 1
			UNION ALL SELECT concat_ws(' ', 'origin', day, account_id, surface), ` + ofLedger + ` FROM usage_by_origin WHERE requests > 0 GROUP BY 1
			UNION ALL SELECT 'conversation ' || conversation_id, ` + ofLedger + ` FROM usage_by_conversation GROUP BY 1
			UNION ALL SELECT 'turns', ARRAY[sum(turns), sum(errors)] FROM usage_by_origin
			UNION ALL SELECT 'replies of ' || conversation_id, ARRAY[count(*), sum(output)] FROM usage_receipts
			 WHERE NOT failed AND surface <> 'background' GROUP BY 1
		), due (what, amounts) AS (
			SELECT concat_ws(' ', 'provider', ` + receiptDay + `, provider, provider_account, model), ` + ofReceipts + ` FROM usage_receipts GROUP BY 1
			UNION ALL SELECT concat_ws(' ', 'origin', ` + receiptDay + `, account_id, surface), ` + ofReceipts + ` FROM usage_receipts GROUP BY 1
			UNION ALL SELECT 'conversation ' || payer, ` + ofReceipts + `
			  FROM usage_receipts JOIN conversations c ON c.id = conversation_id, unnest(c.ancestors || c.id) payer GROUP BY 1
			UNION ALL SELECT 'turns', ARRAY[count(*), count(*) FILTER (WHERE payload->>'outcome' = 'failed')] FROM ` + ownEntries + ` e WHERE kind = 'end'
			UNION ALL SELECT 'replies of ' || conversation_id, ARRAY[count(*), sum((payload->'usage'->>'output')::bigint)]
			  FROM ` + ownEntries + ` e WHERE kind = 'reply' AND payload->>'finish' <> 'stopped' GROUP BY 1
		)
		SELECT format('%s: %s is booked, and %s is due', what, coalesce(kept.amounts, '{}'), coalesce(due.amounts, '{}'))
		  FROM kept FULL JOIN due USING (what) WHERE kept.amounts IS DISTINCT FROM due.amounts`
)

// AtRest reports whether the tables show no unfinished work.
func AtRest(ctx context.Context, db Database) (bool, error) {
	left, err := collect[struct{ What string }](ctx, db, leftovers)
	return err == nil && len(left) == 0, err
}

func (c *checker) checkTables(ctx context.Context, db Database) error {
	tooManyReceipts := fmt.Sprintf(
		`SELECT count(*) || ' receipts stand for %[1]d requests' FROM usage_receipts HAVING count(*) > %[1]d`, c.Requests)
	for rule, sql := range map[Rule]string{
		ResultsOnce: wrongNodes, EffectsOnce: repeatedNodes, NothingLeft: leftovers, LedgersAgree: wrongLedgers + " UNION ALL " + tooManyReceipts,
	} {
		rows, err := collect[struct{ What string }](ctx, db, sql)
		if err != nil {
			return fmt.Errorf("check rule %d: %w", rule, err)
		}
		for _, row := range rows {
			c.violate(rule, "%s", row.What)
		}
	}
	return nil
}
