package journal_test

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/elowend/elowen/internal/journal"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func fold(t require.TestingT, branch []journal.Payload) *journal.State {
	state := new(journal.State)
	for i, payload := range branch {
		_, stored, err := journal.Encode(payload)
		require.NoError(t, err)
		state.Apply(journal.Entry{Seq: int64(i + 1), Payload: stored})
	}
	return state
}

func reply(ids ...string) *journal.Reply {
	r := &journal.Reply{Finish: journal.FinishStop}
	for _, id := range ids {
		r.Blocks = append(r.Blocks, journal.Block{Type: journal.BlockCall, Call: &journal.Call{ID: id, Name: "Tool", Arguments: "{}"}})
	}
	return r
}

func TestNext(t *testing.T) {
	input, done := &journal.Input{}, &journal.End{Outcome: journal.OutcomeDone}
	ok, failed := &journal.Result{CallID: "a"}, &journal.Result{CallID: "a", IsError: true}
	failures := func(n int) (branch []journal.Payload) {
		for range n {
			branch = append(branch, reply("a"), failed)
		}
		return branch
	}
	type branch = []journal.Payload
	for name, c := range map[string]struct {
		branch branch
		want   journal.ActionKind
		code   string
	}{
		"empty":                      {nil, journal.Rest, ""},
		"quiet input":                {branch{&journal.Input{Quiet: true}}, journal.Rest, ""},
		"input":                      {branch{input}, journal.CallModel, ""},
		"unanswered call":            {branch{input, reply("a", "b"), ok}, journal.RunCalls, ""},
		"answered call":              {branch{input, reply("a"), ok}, journal.CallModel, ""},
		"final answer":               {branch{input, reply()}, journal.Settle, ""},
		"ended":                      {branch{input, reply(), done}, journal.Rest, ""},
		"next turn":                  {branch{input, reply(), done, input}, journal.CallModel, ""},
		"filtered":                   {branch{input, &journal.Reply{Finish: journal.FinishFiltered}}, journal.Settle, "content_filtered"},
		"four failures":              {append(branch{input}, failures(4)...), journal.CallModel, ""},
		"five failures":              {append(branch{input}, failures(5)...), journal.Settle, "repeated_failure"},
		"a success between failures": {append(append(append(branch{input}, failures(4)...), reply("a"), ok), failures(4)...), journal.CallModel, ""},
	} {
		next := fold(t, c.branch).Next(200)
		assert.Equal(t, c.want, next.Kind, name)
		if next.End != nil {
			assert.Equal(t, c.code, next.End.Code, name)
		}
	}
}

// A driver that does what Next says, and at any point forgets all but the
// journal, answers every call once and never runs a started call again.
func TestFollowingNextThroughCrashes(t *testing.T) {
	const maxSteps = 6
	rapid.Check(t, func(t *rapid.T) {
		var branch []journal.Payload
		live := new(journal.State)
		commit := func(payload journal.Payload) {
			branch = append(branch, payload)
			live.Apply(journal.Entry{Seq: int64(len(branch)), Payload: payload})
		}
		var issued, answered []string
		effects := map[string]int{}
		for range rapid.IntRange(1, 3).Draw(t, "turns") {
			commit(&journal.Input{})
			for steps, next := 0, live.Next(maxSteps); next.Kind != journal.Rest; next = live.Next(maxSteps) {
				require.Equal(t, next, fold(t, branch).Next(maxSteps), "a restart decides the same")
				switch next.Kind {
				case journal.CallModel:
					require.Equal(t, issued, answered, "the model is never asked with a call unanswered")
					steps++
					require.LessOrEqual(t, steps, maxSteps)
					if rapid.Bool().Draw(t, "steer") {
						commit(&journal.Input{Quiet: rapid.Bool().Draw(t, "quiet")})
					}
					first := len(issued)
					for range rapid.IntRange(0, 3).Draw(t, "calls") {
						issued = append(issued, fmt.Sprint(len(issued)))
					}
					commit(reply(issued[first:]...))
				case journal.RunCalls:
					call := next.Calls[0]
					if !call.Started {
						commit(&journal.Started{CallID: call.ID})
						if effects[call.ID]++; rapid.Bool().Draw(t, "crash") {
							continue
						}
					}
					answered = append(answered, call.ID)
					commit(&journal.Result{CallID: call.ID, IsError: rapid.Bool().Draw(t, "fails")})
				case journal.Settle:
					commit(next.End)
				}
			}
		}
		require.Equal(t, issued, answered)
		for _, id := range issued {
			require.Equal(t, 1, effects[id])
		}
	})
}

func TestACommandsExitBringsNobodyToAnUnattendedTurn(t *testing.T) {
	scheduled, person := &journal.Input{Unattended: true}, &journal.Input{}
	exit, done := &journal.Input{Source: journal.SourceProcess}, &journal.End{Outcome: journal.OutcomeDone}
	assert.True(t, fold(t, []journal.Payload{scheduled, exit}).Unattended)
	assert.True(t, fold(t, []journal.Payload{scheduled, done, exit, done, exit}).Unattended)
	assert.False(t, fold(t, []journal.Payload{scheduled, done, exit, person}).Unattended)
	assert.False(t, fold(t, []journal.Payload{scheduled, done, person, exit}).Unattended)
	assert.False(t, fold(t, []journal.Payload{scheduled, done, person, done, exit}).Unattended)
}

func TestATurnIsUnattendedUntilSomeoneJoinsIt(t *testing.T) {
	scheduled, person := &journal.Input{Unattended: true}, &journal.Input{}
	assert.True(t, fold(t, []journal.Payload{scheduled}).Unattended)
	assert.False(t, fold(t, []journal.Payload{scheduled, person}).Unattended)
	assert.False(t, fold(t, []journal.Payload{person, scheduled}).Unattended)
}
