package chaos

import (
	"slices"
	"strings"
)

// outcome is what a call's result says about its side effect.
type outcome string

const (
	succeeded   outcome = "done"
	interrupted outcome = "interrupted"
	lost        outcome = "lost with the link"
	denied      outcome = "denied"
	notRun      outcome = "cancelled"
	unexplained outcome = ""
)

func (c *checker) outcomeOf(in *conversation, result entry) outcome {
	switch {
	case !result.IsError, result.ResultID != "": // a child's own failure is judged with the child
		return succeeded
	case strings.HasPrefix(result.Text, "interrupted, outcome unknown"):
		return interrupted
	case strings.HasPrefix(result.Text, "LOCAL_EXECUTION_LOST"):
		return lost
	case c.decisions[result.CallID] == "deny" && strings.Contains(result.Text, denial):
		return denied
	case strings.HasPrefix(result.Text, "Not run: the turn failed"):
		return notRun
	case c.Stopped[in.RootID] && (strings.HasPrefix(result.Text, "Cancelled") || strings.Contains(result.Text, "has been stopped")):
		return notRun
	}
	return unexplained
}

func (c *checker) checkCalls() {
	for _, in := range c.conversations {
		calls := in.calls()
		for _, call := range calls {
			results := in.resultsOf(call)
			if len(results) != 1 {
				c.violate(CallsAnswered, "the call %s in %s has %d results", call.ID, in.ID, len(results))
			} else if result := in.entries[results[0]]; c.outcomeOf(in, result) == unexplained {
				c.violate(CallsAnswered, "the %s call %s in %s failed without cause: %.200q", call.Name, call.ID, in.ID, result.Text)
			}
		}
		for _, e := range in.entries {
			if e.Kind == "result" && !slices.ContainsFunc(calls, func(call toolCall) bool { return call.ID == e.CallID }) {
				c.violate(CallsAnswered, "%s has a result for %s, and no such call", in.ID, e.CallID)
			}
		}
	}
}

// checkEffects compares what each call left behind with what its result says. A
// mark, a child and a workflow all have the name of the call that made them.
func (c *checker) checkEffects() {
	effects := map[string]int{}
	for mark := range strings.FieldsSeq(c.Marks) {
		effects[mark]++
	}
	for _, d := range c.delegations {
		if !d.ForNode {
			effects[d.Name]++
		}
	}
	for _, run := range c.runs {
		effects[run.Title]++
	}
	for _, in := range c.conversations {
		for _, call := range in.calls() {
			if results := in.resultsOf(call); len(results) > 0 && call.Name != "Glob" {
				c.checkEffect(in, call, c.outcomeOf(in, in.entries[results[0]]), effects[call.ID])
				delete(effects, call.ID)
			}
		}
	}
	for name, times := range effects {
		c.violate(EffectsOnce, "%s took effect %d times, and no result tells of it", name, times)
	}
}

func (c *checker) checkEffect(in *conversation, call toolCall, said outcome, times int) {
	least, most := 0, 1
	switch {
	case said == succeeded:
		least = 1
	case said == denied, said == notRun && call.Name == "Bash": // a child that was started reports for itself
		most = 0
	}
	if times < least || times > most {
		c.violate(EffectsOnce, "the %s call %s in %s is reported as %q, and took effect %d times", call.Name, call.ID, in.ID, said, times)
	}
	if call.Name != "Bash" {
		return
	}
	if said == interrupted || said == lost {
		said += [...]outcome{" before their mark", " after their mark"}[min(times, 1)]
	}
	c.Work["commands "+string(said)]++
	if !strings.Contains(call.Arguments, guardedProgram) {
		return
	}
	if times > 0 && c.decisions[call.ID] != "once" {
		c.violate(EffectsOnce, "the command %s in %s ran without approval", call.ID, in.ID)
	}
	if c.decisions[call.ID] != "" {
		c.Work["approvals answered for "+[...]string{"conversations", "children", "grandchildren"}[min(in.Depth, 2)]]++
	}
}
