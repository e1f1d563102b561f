// Package access decides whether a tool call may run, must be approved or is
// refused. It stores nothing: the caller loads an [Authority] for each call.
package access

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/elowend/elowen/plugins/sdk"
)

// Guard resolves a path on the turn's execution target. An error means that the
// path is protected or outside the roots. [sdk.Executor] is one.
type Guard interface {
	Resolve(ctx context.Context, path string) (string, error)
}

// Authority is all that a turn may do. The zero value may do nothing.
type Authority struct {
	// Tools are the granted names or wildcards.
	Tools []string
	// Rules come after the built-in defaults, and the last match wins.
	Rules []Rule
	// Yolo turns every ask into allow.
	Yolo bool
	// AcceptEdits allows edits that pass the guard.
	AcceptEdits bool
	// ReadOnly denies all but reads and inspection commands, whatever the rules
	// and switches say.
	ReadOnly bool
	// Unattended turns every remaining ask into deny.
	Unattended bool
	// Exposed allows no command by default. It is for commands that run unconfined
	// among files that others write, where even `git status` can run their program.
	Exposed bool
	// Protected lists the absolute paths on this machine that the guard refuses
	// under any root. A command that descends into directories, like grep -r, is
	// allowed by default only where it would meet none of them. Nil means
	// unknown, so that such a command always asks.
	Protected []string
}

// Verdict is the decision on one call.
type Verdict struct {
	Action Action
	// Reason explains an ask or a deny, to a person and to the model.
	Reason string
	// Always holds the rules to append when an ask is answered "always". It is
	// empty when no rule can express the call, and that answer then means once.
	Always []Rule
}

// Grants reports whether the tool may be used at all.
func (a Authority) Grants(tool string) bool {
	return Grants(a.Tools).Has(tool)
}

// Decide judges a call. Without a guard, no path passes.
func (a Authority) Decide(ctx context.Context, tool string, intent sdk.Intent, guard Guard) Verdict {
	if !a.Grants(tool) {
		return Verdict{Action: Deny, Reason: fmt.Sprintf("the tool %s is not granted to this account", tool)}
	}
	if a.ReadOnly && !a.onlyLooks(ctx, tool, intent, guard) {
		return Verdict{Action: Deny, Reason: "this turn is read-only: it can read files, and run commands that only inspect them"}
	}
	var rules []Rule
	for i, rule := range a.Rules {
		if err := rule.Validate(); err != nil {
			return Verdict{Action: Deny, Reason: fmt.Sprintf("permission rule %d is corrupt: %v", i+1, err)}
		}
		if matchesTool(rule.Tool, tool) {
			rules = append(rules, rule)
		}
	}
	var verdict Verdict
	if intent.Effect == sdk.EffectCommand {
		verdict = a.decideCommand(ctx, tool, rules, intent, guard)
	} else {
		verdict = decideTool(tool, rules, intent)
		if verdict.Action == Ask && !a.Yolo {
			verdict = unlessBarred(ctx, guard, intent.Path, verdict)
		}
	}
	switch {
	case verdict.Action != Ask:
		return verdict
	case a.Yolo, a.AcceptEdits && intent.Effect == sdk.EffectEdit && ordinaryFile(ctx, guard, intent.Path):
		return Verdict{Action: Allow}
	case a.Unattended:
		return Verdict{Action: Deny, Reason: verdict.Reason + ", and nobody attends this turn"}
	case slices.ContainsFunc(verdict.Always, func(r Rule) bool { return r.Validate() != nil }):
		verdict.Always = nil
	}
	return verdict
}

// decideTool judges anything but a shell command. A read's path is left to the
// executor, which checks it at the moment of use.
func decideTool(tool string, rules []Rule, intent sdk.Intent) Verdict {
	verdict := Verdict{Action: Ask, Reason: tool + " needs approval"}
	if i := lastMatch(rules, Rule.general); i >= 0 {
		verdict = verdictOf(rules[i])
	} else if intent.Effect == sdk.EffectRead || intent.Effect == sdk.EffectRemember {
		verdict = Verdict{Action: Allow}
	}
	if verdict.Action == Ask {
		verdict.Always = []Rule{{Tool: escape(tool), Action: Allow}}
	}
	return verdict
}

// unlessBarred denies a call whose path no approval could open.
func unlessBarred(ctx context.Context, guard Guard, file string, ask Verdict) Verdict {
	if guard == nil || file == "" {
		return ask
	}
	if _, err := guard.Resolve(ctx, file); errors.Is(err, sdk.ErrOutsideRoots) || errors.Is(err, sdk.ErrProtected) {
		return Verdict{Action: Deny, Reason: err.Error()}
	}
	return ask
}

// lastMatch returns the index of the rule that wins, or -1.
func lastMatch(rules []Rule, matches func(Rule) bool) int {
	for i, rule := range slices.Backward(rules) {
		if matches(rule) {
			return i
		}
	}
	return -1
}

func verdictOf(rule Rule) Verdict {
	switch rule.Action {
	case Allow:
		return Verdict{Action: Allow}
	case Ask:
		return Verdict{Action: Ask, Reason: "the rule `" + rule.String() + "` needs approval"}
	default:
		return Verdict{Action: Deny, Reason: "the rule `" + rule.String() + "` forbids it"}
	}
}

// ordinaryFile reports whether a file is in the project and is not part of
// git's own set-up, through which an edit could make `git status` run a program.
func ordinaryFile(ctx context.Context, guard Guard, file string) bool {
	if guard == nil || file == "" {
		return false
	}
	resolved, err := guard.Resolve(ctx, file)
	if err != nil {
		return false
	}
	resolved = slashed(resolved)
	lower := strings.ToLower(resolved) + "/"
	return path.Base(resolved) != "HEAD" && !strings.Contains(lower, "/.git/") &&
		!strings.Contains(lower, "/.gitconfig/") && !strings.Contains(lower, "/.config/git/")
}

// slashed lets paths from a Windows target be compared like any other.
func slashed(file string) string { return strings.ReplaceAll(file, `\`, "/") }
