package api_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/elowend/elowen/internal/store/tokens"
)

// role is an account's part in the test. Its value is the account's name.
type role string

const (
	// theOwner is no administrator. Their name also marks all that is theirs.
	theOwner role = "the-owner"
	// aStranger is no administrator, has nothing that a row names, and is not
	// granted the test's plugin.
	aStranger       role = "a-stranger"
	anAdministrator role = "an-administrator"
	// theDisabled is an administrator but for being disabled.
	theDisabled role = "the-disabled"
)

// caller is an account with one kind of token. Without a role it sends only the
// token that it has made up.
type caller struct {
	name   string
	role   role
	kind   tokens.Kind
	madeUp string
}

func callers() []caller {
	return []caller{
		{name: "nobody"},
		{name: "wrong token", madeUp: "elw_wrong"},
		{name: "another user", role: aStranger, kind: tokens.API},
		{name: "owner", role: theOwner, kind: tokens.API},
		{name: "owner by cookie", role: theOwner, kind: tokens.Login},
		{name: "owner's advisor", role: theOwner, kind: tokens.Advisor},
		{name: "owner's computer", role: theOwner, kind: tokens.Computer},
		{name: "owner's setup link", role: theOwner, kind: tokens.Setup},
		{name: "administrator", role: anAdministrator, kind: tokens.API},
		{name: "administrator by cookie", role: anAdministrator, kind: tokens.Login},
		{name: "administrator's advisor", role: anAdministrator, kind: tokens.Advisor},
		{name: "administrator's computer", role: anAdministrator, kind: tokens.Computer},
		{name: "disabled administrator", role: theDisabled, kind: tokens.API},
	}
}

// verdict is a status, with a code if it is a refusal.
type verdict struct {
	status int
	code   string
}

// policy says who may make a request.
type policy struct {
	open, adminsOnly, byTicket, computersOnly bool
	// refused roles get the refusal.
	refused []role
	refusal verdict
}

var (
	anyone                = policy{open: true}
	anyAccount            = policy{}
	administrators        = policy{adminsOnly: true, refused: []role{theOwner, aStranger}, refusal: verdict{403, "admin_required"}}
	ownerOrAdministrators = policy{refused: []role{aStranger}, refusal: verdict{404, "account_not_found"}}
	ownProjects           = policy{refused: []role{aStranger}, refusal: verdict{404, "project_not_found"}}
	pairedComputers       = policy{computersOnly: true}
	// ticketHolders are those who can get a ticket. The socket looks at nothing else.
	ticketHolders = policy{byTicket: true, refused: []role{aStranger}, refusal: verdict{403, "plugin_not_granted"}}
)

// owners keeps a kind of thing from everyone else, administrators too.
func owners(thing string) policy {
	return policy{refused: []role{aStranger, anAdministrator}, refusal: verdict{404, thing + "_not_found"}}
}

// granted admits those who are granted the test's plugin.
func granted(status int, code string) policy {
	return policy{refused: []role{aStranger}, refusal: verdict{status, code}}
}

// refuses returns how a caller is turned away, if they are.
func (p policy) refuses(who caller, method string) (verdict, bool) {
	switch {
	case p.byTicket:
		p.byTicket = false
		_, hasNoTicket := p.refuses(who, http.MethodPost)
		return verdict{401, "invalid_ticket"}, hasNoTicket
	case p.open:
		return verdict{}, false
	case who.madeUp != "", who.role == theDisabled, who.kind == tokens.Setup:
		return verdict{401, "invalid_token"}, true
	case who.role == "":
		return verdict{401, "unauthenticated"}, true
	case p.computersOnly:
		return verdict{403, "computer_token_required"}, who.kind != tokens.Computer
	case who.kind == tokens.Computer:
		return verdict{403, "computer_token"}, true
	case who.kind == tokens.Advisor && method != http.MethodGet:
		return verdict{403, "read_only_token"}, true
	}
	return p.refusal, slices.Contains(p.refused, who.role)
}

// row is one valid request.
type row struct {
	method, target, body string
	policy               policy
	allowed              verdict
	needs                []string
	readers              []role
	isVariant            bool
}

func on(request string, p policy, status int) row {
	method, target, _ := strings.Cut(request, " ")
	return row{method: method, target: target, policy: p, allowed: verdict{status: status}}
}

func (r row) with(body string) row {
	r.body = body
	return r
}

// given has things made that the request does not name.
func (r row) given(things ...string) row {
	r.needs = things
	return r
}

// because names the refusal that even an allowed caller gets.
func (r row) because(code string) row {
	r.allowed.code = code
	return r
}

// showsOnly says who finds something of the owner's in the reply.
func (r row) showsOnly(readers ...role) row {
	r.readers = readers
	return r
}

// variant marks a request that needs more than its operation does.
func (r row) variant() row {
	r.isVariant = true
	return r
}

func (r row) check(t *testing.T, who caller, got answer) {
	t.Helper()
	want, refused := r.policy.refuses(who, r.method)
	if !refused {
		want = r.allowed
	}
	got.is(t, want.status, want.code)
	switch {
	case !refused && slices.Contains(r.readers, who.role):
		assert.Contains(t, got.body, string(theOwner), "the reply has nothing that could leak")
	case refused, r.policy.open, r.readers != nil, who.role != theOwner && !r.policy.adminsOnly:
		assert.NotContains(t, got.body, string(theOwner), "the reply leaks what is the owner's")
	}
}
