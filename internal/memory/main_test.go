package memory_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/store"
	"github.com/elowend/elowen/internal/store/tokens"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/pgtest"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestMain(m *testing.M) { instance.Main(m) }

type args = map[string]any

// rig is a daemon, its model and its database.
type rig struct {
	*instance.Instance
	model *scripted.Server
	store *store.Store
}

// obedient makes the call that a message spells out as "!Tool {json}", and otherwise says ok.
func obedient(r scripted.Request) scripted.Response {
	if _, order, found := strings.Cut(r.Last().Text, "\n\n!"); found && r.Last().Role == scripted.RoleUser {
		tool, arguments, _ := strings.Cut(order, " ")
		return scripted.RawCall(tool, strings.Split(arguments, "\n")[0])
	} else if order, found := strings.CutPrefix(r.Last().Text, "!"); found {
		tool, arguments, _ := strings.Cut(order, " ")
		return scripted.RawCall(tool, strings.Split(arguments, "\n")[0])
	}
	return scripted.Text("ok")
}

// withChores sends what has no tools to chore.
func withChores(chore scripted.Script) scripted.Script {
	return func(r scripted.Request) scripted.Response {
		if len(r.Tools) == 0 {
			return chore(r)
		}
		return obedient(r)
	}
}

func start(t *testing.T, script scripted.Script, options ...scripted.Option) rig {
	t.Helper()
	return equip(instance.New(t).StartInProcess(), provider.OpenAIChat, script, options...)
}

func equip(i *instance.Instance, api provider.API, script scripted.Script, options ...scripted.Option) rig {
	r := rig{i, i.UseModel(api, script, options...), i.OpenStore()}
	r.Set(args{"retry": args{"maxAttempts": 1, "baseDelayMs": 0, "maxDelayMs": 0, "budgetMs": 0}})
	return r
}

// embedWith names an embedding model, and reports whether the server can use it.
func (r rig) embedWith(model string) bool {
	r.Set(args{"embeddingModel": model})
	return pgtest.HasVectors(r.T)
}

// member adds a person to a project.
func (r rig) member(name string, projectIDs ...string) (contract.User, *instance.Session) {
	user := r.AddUser(contract.NewUser{Username: name, PersonalProject: true})
	r.Call(http.MethodPatch, "/users/"+user.ID, args{"tools": []string{"*"}, "projectIds": append(projectIDs, user.ProjectIDs...)}, nil)
	return user, r.TokenFor(user.ID, tokens.Login)
}

func (r rig) exec(sql string, values ...any) {
	r.T.Helper()
	_, err := r.store.DB.Exec(r.Context, sql, values...)
	require.NoError(r.T, err)
}

func (r rig) count(from string, values ...any) (n int) {
	r.T.Helper()
	require.NoError(r.T, r.store.DB.QueryRow(r.Context, "SELECT count(*) FROM "+from, values...).Scan(&n))
	return n
}

// await polls, since background work has no event.
func (r rig) await(done func() bool) {
	r.T.Helper()
	for !done() {
		select {
		case <-r.Context.Done():
			require.FailNow(r.T, "the background work did not end")
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func (r rig) awaitChores() {
	r.T.Helper()
	r.await(func() bool { return r.count("memory_chores WHERE kind <> 'fade' OR due_at <= now()") == 0 })
}

// ask has a new conversation say something, and returns what it recalled and what the model was sent.
func (r rig) ask(who *instance.Session, projectID, text string) (recalled []string, sent string) {
	r.T.Helper()
	messages := who.Converse(contract.NewConversation{ProjectID: projectID}).Say(text)
	requests := r.model.Requests()
	return messages[0].Recalled, requests[len(requests)-1].Last().Text
}

// order has the model call a tool, and returns the result.
func order(c *instance.Conversation, tool string, arguments args) contract.Message {
	c.T.Helper()
	messages := c.Say("!" + tool + " " + string(provider.JSON(arguments)))
	return messages[len(messages)-2]
}

func post[T any](s *instance.Session, path string, in any) (out T) {
	s.T.Helper()
	s.Call(http.MethodPost, path, in, &out)
	return out
}

func get[T any](s *instance.Session, path string) (out T) {
	s.T.Helper()
	s.Call(http.MethodGet, path, nil, &out)
	return out
}

func remember(s *instance.Session, body string, category ...string) contract.Memory {
	s.T.Helper()
	return post[contract.Memory](s, "/memory", contract.MemoryDraft{Body: body, Category: strings.Join(category, "")})
}

func bodies(s *instance.Session, path string) []string {
	s.T.Helper()
	found := []string{}
	for _, m := range get[contract.List[contract.Memory]](s, path).Items {
		found = append(found, m.Body)
	}
	return found
}

func searchFor(text string) string { return "/memory/search?q=" + url.QueryEscape(text) }

func material[T any](r scripted.Request) (decoded T) {
	if err := json.Unmarshal([]byte(r.Last().Text), &decoded); err != nil {
		panic(err)
	}
	return decoded
}
