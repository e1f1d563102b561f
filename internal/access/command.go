package access

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/elowend/elowen/plugins/sdk"
)

// decideCommand gives a shell line the verdict of its strictest part.
func (a Authority) decideCommand(ctx context.Context, tool string, rules []Rule, intent sdk.Intent, guard Guard) Verdict {
	line := strings.Trim(intent.Command, " \t\n")
	s := analyze(intent.Command)
	wholeLine := Rule{Tool: escape(tool), Command: escape(line), Action: Allow}
	j := judge{
		rules:    rules,
		exposed:  a.Exposed,
		approved: lastMatch(rules, func(r Rule) bool { return r.Action == Allow && r.Command == wholeLine.Command }),
		spanning: spanningRule(rules, s.statements),
	}
	if s.obscure {
		j.mentioned = mentionedRules(rules, line)
	}
	places := &places{ctx: ctx, guard: guard, protected: a.Protected, start: intent.Path, lost: s.loops && s.moves}

	verdict, separable := Verdict{Action: Allow}, !s.moves && !s.obscure
	for _, p := range s.parts {
		switch v := j.decide(p, places); v.Action {
		case Deny:
			return v
		case Ask:
			if verdict.Action == Allow {
				verdict = v
			}
			separable = separable && p.selfContained
			if rule := (Rule{Tool: wholeLine.Tool, Command: escape(p.text), Action: Allow}); !slices.Contains(verdict.Always, rule) {
				verdict.Always = append(verdict.Always, rule)
			}
		case Allow:
		}
	}
	if verdict.Action == Ask && !separable {
		verdict.Always = nil
		if line != "" && wholeLine.pattern() == wholeLine.Command {
			verdict.Always = []Rule{wholeLine}
		}
	}
	return verdict
}

// judge holds the rules for one line. Its numbers are their indexes, or -1.
type judge struct {
	rules   []Rule
	exposed bool
	// approved allows this very line, as "always" saves it.
	approved int
	// spanning matches several commands at once.
	spanning int
	// mentioned restrict a command that an obscure line seems to name.
	mentioned []int
}

func (j judge) decide(p part, places *places) Verdict {
	harmless := places.inspects(p) // always, since it follows the working directory
	direct := lastMatch(j.rules, func(r Rule) bool {
		return r.general() || (!p.opaque && (r.matchesCommand(p.text) || r.matchesCommand(p.source)))
	})
	// Other ways to read the part can only make the verdict stricter.
	indirect := append([]int{j.spanning}, j.mentioned...)
	for _, alias := range p.aliases {
		if i := lastMatch(j.rules, func(r Rule) bool { return r.matchesCommand(alias) }); i >= 0 && !j.rules[i].general() {
			indirect = append(indirect, i)
		}
	}
	winner := direct
	for _, i := range append(indirect, direct) {
		switch {
		case i < 0:
		case j.rules[i].Action == Deny:
			return verdictOf(j.rules[i])
		case j.rules[i].Action == Ask:
			winner = max(winner, i)
		}
	}
	switch winner = max(winner, j.approved); {
	case winner >= 0:
		return verdictOf(j.rules[winner])
	case harmless && j.exposed:
		return Verdict{Action: Ask, Reason: fmt.Sprintf("`%.200s` needs approval, since it runs outside a sandbox among files that others can write", p.text)}
	case harmless:
		return Verdict{Action: Allow}
	case p.opaque:
		return Verdict{Action: Ask, Reason: "the command could not be analysed, so it needs approval"}
	default:
		return Verdict{Action: Ask, Reason: fmt.Sprintf("`%.200s` needs approval", p.text)}
	}
}

// spanningRule finds a rule like "curl * | sh", which no single command matches.
func spanningRule(rules []Rule, statements []string) int {
	strictest := -1
	for _, statement := range statements {
		i := lastMatch(rules, func(r Rule) bool {
			return r.general() || (strings.ContainsAny(r.Command, "|&;<>") && r.matchesCommand(statement))
		})
		switch {
		case i < 0 || rules[i].general():
		case rules[i].Action == Deny:
			return i
		case rules[i].Action == Ask:
			strictest = max(strictest, i)
		}
	}
	return strictest
}

// mentionedRules finds the restrictions whose words appear anywhere in line.
// It is for lines whose commands cannot be told before they run.
func mentionedRules(rules []Rule, line string) (mentioned []int) {
	// A backslash may hide a letter, as in r\m, or end a line for printf.
	texts := []string{" " + flatten(line) + " ", " " + flatten(strings.ReplaceAll(line, `\n`, " ")) + " "}
	for i, rule := range slices.Backward(rules) {
		if rule.general() {
			break // it replaces every earlier rule
		}
		words := flatten(strings.TrimSuffix(rule.pattern(), " *"))
		if rule.Action != Allow && slices.ContainsFunc(texts, func(text string) bool {
			return match("* "+words+" *", text) || match("*/"+words+" *", text)
		}) {
			mentioned = append(mentioned, i)
		}
	}
	return mentioned
}

// flatten drops quoting and turns operators into single spaces.
func flatten(text string) string {
	text = strings.Map(func(c rune) rune {
		switch {
		case strings.ContainsRune("'\"\\\x00", c):
			return -1
		case strings.ContainsRune("|&;<>(){}[]`$=,!", c):
			return ' '
		}
		return c
	}, strings.ReplaceAll(text, "\\\n", ""))
	return strings.Join(strings.Fields(text), " ")
}
