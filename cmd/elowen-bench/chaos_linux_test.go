package main

import (
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/chaos"
	"github.com/elowend/elowen/internal/testkit/instance"
)

// plant is a violation: a change to the tables, or to the other evidence.
type plant struct {
	rule   chaos.Rule
	says   string
	sql    string
	tamper func(*chaos.Evidence)
}

func plants() []plant {
	const (
		message  = `kind = 'input' AND payload->>'source' = 'user'`
		firing   = `kind = 'input' AND payload->>'source' = 'plugin'`
		summary  = `payload->>'resultId' LIKE '%.1'`
		delivery = `payload->>'resultId' IN (SELECT id FROM delegation_calls)`
	)
	remove := func(where string) string { return "DELETE FROM entries WHERE " + where }
	repeat := func(where string) string {
		return `INSERT INTO entries (conversation_id, seq, parent, created_at, version, kind, payload)
			SELECT conversation_id, seq + 1000, parent, created_at, version, kind, payload FROM entries WHERE ` + where
	}
	return []plant{
		{chaos.MessagesOnce, "0 times", remove(message), nil},
		{chaos.MessagesOnce, "2 times", repeat(message), nil},
		{chaos.MessagesOnce, "neither answered nor stopped", remove("kind = 'end'"), nil},
		{chaos.MessagesOnce, "neither answered nor stopped", remove("kind = 'reply' AND payload::text LIKE '%Finished%'"), nil},
		{chaos.MessagesOnce, "storage_failure", `UPDATE entries SET payload = '{"outcome":"failed","code":"storage_failure"}' WHERE kind = 'end'`, nil},
		{chaos.MessagesOnce, "stopped without cause", `UPDATE entries SET payload = '{"outcome":"stopped"}' WHERE kind = 'end'`, nil},
		{chaos.MessagesOnce, "was acknowledged as", "", func(e *chaos.Evidence) { e.Messages[0].InputIDs = []string{"another"} }},
		{chaos.MessagesOnce, "fired 2 times", repeat(firing), nil},
		{chaos.MessagesOnce, "fired 0 times", remove(firing), nil},
		{chaos.MessagesOnce, "no run tells of it", `UPDATE plugin_cron.runs SET outcome = 'missed'`, nil},
		{chaos.MessagesOnce, "its next record is for", `UPDATE plugin_cron.runs SET due_at = due_at + interval '1 h'`, nil},
		{chaos.ResultsOnce, "has 0 results", remove(delivery), nil},
		{chaos.ResultsOnce, "has 2 results", repeat(delivery), nil},
		{chaos.ResultsOnce, "has 0 results", remove(summary), nil},
		{chaos.ResultsOnce, "has 2 results", repeat(summary), nil},
		{chaos.ResultsOnce, "got its task 2 times", repeat("payload->>'source' = 'parent'"), nil},
		{chaos.ResultsOnce, "reached its parent", `UPDATE delegation_calls SET result = result || 'more'::bytea`, nil},
		{chaos.ResultsOnce, "is error without cause", `UPDATE delegation_calls SET status = 'error'`, nil},
		{chaos.ResultsOnce, "its call is missing", `UPDATE workflow_nodes SET call_id = ''`, nil},
		{chaos.CallsAnswered, "has 0 results", remove("kind = 'result'"), nil},
		{chaos.CallsAnswered, "has 2 results", repeat("kind = 'result'"), nil},
		{chaos.CallsAnswered, "no such call", remove("kind = 'reply'"), nil},
		{chaos.CallsAnswered, "failed without cause", `UPDATE entries SET payload = payload::jsonb || '{"isError":true}' WHERE kind = 'result'`, nil},
		{chaos.CallsAnswered, "refused a request", "", func(e *chaos.Evidence) { e.Refusals = []string{"malformed"} }},
		{chaos.EffectsOnce, "took effect 2 times", "", func(e *chaos.Evidence) { e.Marks += strings.Fields(e.Marks)[0] }},
		{chaos.EffectsOnce, "took effect 0 times", "", func(e *chaos.Evidence) { e.Marks = "" }},
		{chaos.EffectsOnce, "no result tells of it", "", func(e *chaos.Evidence) { e.Marks += "unasked" }},
		{chaos.EffectsOnce, "without approval", `DELETE FROM waits`, nil},
		{chaos.EffectsOnce, "ran 2 times", `INSERT INTO delegation_calls
			SELECT id || '+', parent_id, child_id, name, after_seq, unattended, workflow_id, status FROM delegation_calls WHERE workflow_id <> ''`, nil},
		{chaos.NothingLeft, "is working", `UPDATE conversations SET status = 'working'`, nil},
		{chaos.NothingLeft, "still in the inbox", `UPDATE inbox SET payload = '{}'`, nil},
		{chaos.NothingLeft, "is open", `UPDATE waits SET state = 'open'`, nil},
		{chaos.NothingLeft, "is running", `UPDATE workflows SET status = 'running'`, nil},
		{chaos.NothingLeft, "a run of the job", `UPDATE plugin_cron.runs SET outcome = 'running'`, nil},
		{chaos.NothingLeft, "still listed", `INSERT INTO processes VALUES ('id', 'conversation', 'sleep', 'job', 0, 0, now())`, nil},
		{chaos.LedgersAgree, "provider", `UPDATE usage_by_provider SET cost = cost + 1`, nil},
		{chaos.LedgersAgree, "origin", `UPDATE usage_by_origin SET input = input + 1`, nil},
		{chaos.LedgersAgree, "turns", `UPDATE usage_by_origin SET turns = turns + 1`, nil},
		{chaos.LedgersAgree, "conversation", `DELETE FROM usage_by_conversation`, nil},
		{chaos.LedgersAgree, "replies of", `DELETE FROM usage_receipts WHERE id = (SELECT min(id) FROM usage_receipts WHERE NOT failed)`, nil},
		{chaos.LedgersAgree, "stand for 1 requests", "", func(e *chaos.Evidence) { e.Requests = 1 }},
	}
}

func assertViolated(t *testing.T, verdict chaos.Verdict, rule chaos.Rule, says string) {
	t.Helper()
	found := slices.ContainsFunc(verdict.Violations, func(v chaos.Violation) bool { return v.Rule == rule && strings.Contains(v.What, says) })
	assert.True(t, found, "rule %d does not say %q: %.500s", rule, says, verdict.Violations)
}

func TestTheCheckerPassesARealRunAndFindsEveryPlantedViolation(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	// Without faults, each person holds one conversation.
	trial, err := newTrial(chaosOptions{binary: instance.Binary(t), seed: 1, people: 5})
	require.NoError(t, err)
	defer func() { assert.NoError(t, trial.destroy()) }()
	require.NoError(t, trial.setUp(ctx))
	require.NoError(t, trial.run(ctx))
	verdict, err := trial.check(ctx)
	require.NoError(t, err)
	require.Empty(t, verdict.Violations)

	for _, p := range plants() {
		evidence, err := trial.evidence()
		require.NoError(t, err)
		if evidence.Messages = slices.Clone(evidence.Messages); p.tamper != nil {
			p.tamper(&evidence)
		}
		require.NoError(t, trial.connected(ctx, func(conn *pgx.Conn) error {
			_, err := conn.Exec(ctx, "BEGIN; "+p.sql) // never committed
			require.NoError(t, err, p.sql)
			verdict, err = chaos.Check(ctx, conn, evidence)
			return err
		}))
		assertViolated(t, verdict, p.rule, p.says)
	}

	stray := exec.CommandContext(ctx, "sleep", "600")
	stray.Dir = trial.home.Workspace()
	require.NoError(t, stray.Start())
	verdict, err = trial.check(ctx)
	require.NoError(t, stray.Process.Kill())
	require.Error(t, stray.Wait())
	require.NoError(t, err)
	assertViolated(t, verdict, chaos.NothingLeft, "a process is left")
	assert.Len(t, verdict.Violations, 1)
}

func TestChaosOptions(t *testing.T) {
	t.Parallel()
	o, err := parseChaosOptions(nil, io.Discard)
	require.NoError(t, err)
	assert.Equal(t, 200, o.faults)
	assert.NotZero(t, o.seed)
	_, err = parseChaosOptions([]string{"-faults", "0"}, io.Discard)
	assert.ErrorContains(t, err, "at least 1")
}
