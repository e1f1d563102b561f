package turn

import (
	"context"
	"fmt"

	"github.com/elowend/elowen/internal/access"
	"github.com/elowend/elowen/internal/delegation"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/pluginhost"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/rules"
	"github.com/elowend/elowen/internal/store/waits"
	"github.com/elowend/elowen/plugins/sdk"
)

// interruptedText answers a call that was started and whose result was lost.
const interruptedText = "interrupted, outcome unknown: check before repeating"

// readAuthority reads what the conversation may do now. It is never cached, so
// a revoked grant holds from the next call.
func (r *run) readAuthority(next journal.PendingCall) (access.Authority, error) {
	// A repeatable call stages nothing before it runs, so its commit can go now.
	switch tool := r.Plugins.Tool(next.Name); {
	case tool != nil && tool.ReadOnly:
		return r.refreshAuthority(commitAndRead, r.Store.Rules.AuthorityToRead)
	case tool != nil && tool.Repeatable:
		return r.refreshAuthority(commitAndRead, r.Store.Rules.Authority)
	}
	return r.refreshAuthority(read, r.Store.Rules.Authority)
}

type (
	authorityQuery = func(ctx context.Context, conversationID string) (rules.Authority, error)
	authorityFetch = func(*run, func(context.Context) (rules.Authority, error)) (rules.Authority, error)
)

func (r *run) refreshAuthority(fetch authorityFetch, query authorityQuery) (access.Authority, error) {
	stored, err := fetch(r, func(ctx context.Context) (rules.Authority, error) { return query(ctx, r.ID) })
	// The host's executor depends on nothing else, and has resolved the protected paths.
	staysOnHost := r.place.Executor != nil && !r.place.Linked && stored.Admin
	if r.Standing, r.ReadOnly, r.Clamped = stored.Standing, stored.ReadOnly, false; !staysOnHost {
		r.locate()
	}
	authority := access.Authority{
		Tools: stored.Tools, Yolo: stored.Yolo, AcceptEdits: stored.AcceptEdits, ReadOnly: stored.ReadOnly,
		Unattended: r.state.Unattended, Exposed: stored.Exposed, Protected: r.place.Protected,
	}
	for _, rule := range stored.Rules {
		authority.Rules = append(authority.Rules, access.Rule{Tool: rule.Tool, Command: rule.Command, Action: access.Action(rule.Action)})
	}
	return authority, err
}

// Offers reports whether an account has both a tool and its plugin, and the
// conversation's scope has the tool.
func Offers(account accounts.Standing, c conversations.Conversation, tool *pluginhost.Tool) bool {
	return access.Grants(account.Tools).Has(tool.Name) && access.Grants(account.Plugins).Has(tool.Plugin) && delegation.ScopeOf(c).Offers(tool.Spec)
}

func (r *run) granted(tool *pluginhost.Tool) bool { return Offers(r.Standing, r.Conversation, tool) }

func (r *run) mayUse(plugin string) bool { return access.Grants(r.Standing.Plugins).Has(plugin) }

// gate decides about a call. It comes back with a result if it is refused, with
// a wait if it needs approval, and otherwise ready to run.
func (r *run) gate(pending journal.PendingCall, authority access.Authority) (*call, error) {
	c := &call{
		run: r, PendingCall: pending, tool: r.Plugins.Tool(pending.Name),
		turn: r.turn(), place: r.place, inlineLimit: r.values().InlineLimit, remembered: r.remembered,
	}
	arguments, wellFormed := pending.Object()
	switch {
	case pending.Started:
		return c.refuse(interruptedText), nil
	case pending.Cut:
		return c.refuse("Not run: the output limit ended your reply inside this call. Call again with less, or in several parts."), nil
	case c.tool == nil || !r.granted(c.tool):
		return c.refuse(fmt.Sprintf("Not run: no tool named %q is available to you.", pending.Name)), nil
	case !wellFormed:
		return c.refuse("Not run: the arguments are not one valid JSON object. You sent: " + journal.FirstRunes(pending.Arguments, 500)), nil
	}
	err := pluginhost.Protect(func() (err error) {
		if c.invocation, err = c.tool.Bind(arguments); err == nil {
			c.intent = c.invocation.Intent(c)
		}
		return err
	})
	if err != nil {
		return c.refuse("Not run: " + err.Error()), nil
	}
	authority.Yolo = authority.Yolo || pending.Typed // to type a command is to approve it
	verdict := authority.Decide(r.writing, pending.Name, c.intent, r.place.Executor)
	if verdict.Action == access.Deny {
		return c.refuse("Denied: " + verdict.Reason), nil
	}
	if effect := c.intent.Effect; verdict.Action == access.Ask && (effect == sdk.EffectEdit || effect == sdk.EffectCommand) {
		if err := r.place.Refusal(r.writing); err != nil {
			return c.refuse("Not run: " + err.Error()), nil // so nobody is asked in vain
		}
	}
	return c, c.checkApproval(verdict, arguments)
}

// checkApproval applies a person's answer, or asks for one. Once they have been
// asked their answer counts, whatever the rules have come to allow since.
func (c *call) checkApproval(verdict access.Verdict, arguments []byte) (err error) {
	key := c.run.waitKey(c.PendingCall, waits.Approval)
	var answer *WaitAnswer
	var asked bool
	if c.ID() == c.run.resumedCall {
		if answer, asked, err = c.run.findAnswer(key); err != nil {
			return err
		}
	}
	switch c.approved = answer != nil && answer.Decision != Deny; {
	case answer != nil && answer.Decision == Deny:
		c.refuse(deniedText("Denied by the person.", answer.Reason))
	case answer == nil && (asked || verdict.Action != access.Allow):
		c.wait = &parked{key, WaitRequest{
			CallID: c.ID(), Tool: c.Name, Arguments: arguments, Command: c.intent.Command, Path: c.intent.Path,
			Reason: verdict.Reason, Always: verdict.Always, Diff: c.preview(),
		}}
	}
	return nil
}

// preview returns what a call would change, if its tool can tell.
func (c *call) preview() (diff string) {
	if tool, can := c.invocation.(sdk.Previewer); can {
		_ = pluginhost.Protect(func() error { // the person then sees the arguments alone
			diff = tool.Preview(c.run.work, c)
			return nil
		})
	}
	return diff
}

func deniedText(text, reason string) string {
	if reason == "" {
		return text
	}
	return text + " Reason: " + reason
}
