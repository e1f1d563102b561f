package people_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestARevokedGrantHoldsFromTheNextCall(t *testing.T) {
	t.Parallel()
	for name, revocation := range map[string]func(other string) contract.UserChange{
		"tool":    func(string) contract.UserChange { return contract.UserChange{Tools: []string{"Read"}} },
		"plugin":  func(string) contract.UserChange { return contract.UserChange{Plugins: []string{"files"}} },
		"project": func(other string) contract.UserChange { return contract.UserChange{ProjectIDs: []string{other}} },
	} {
		for _, admin := range []bool{true, false} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				entered, leave := make(chan struct{}, 2), make(chan struct{})
				m := newTeam(t, hook(func() { entered <- struct{}{}; <-leave }))
				model := m.UseModel(provider.Anthropic, scripted.Sequence(
					scripted.Calls(scripted.Call("Hook", nil), scripted.Call("Hook", nil)), scripted.Text("one"), scripted.Text("two"),
				))
				ada, session := m.member(contract.NewUser{Username: "ada", Admin: admin, Tools: everything})
				c := session.Converse(yolo)
				c.Send("go")
				<-entered

				m.change(ada.ID, revocation(m.project("other")))
				close(leave)

				c.Await("idle")
				assert.Equal(t, []string{"ran", `Not run: no tool named "Hook" is available to you.`}, results(c.Say("again")))
				assert.Contains(t, model.Requests()[0].ToolNames(), "Hook")
				assert.NotContains(t, model.Requests()[2].ToolNames(), "Hook")
			})
		}
	}
}

func (m *team) lookForTheKey() scripted.Response {
	return scripted.Call("Bash", args{"command": "[ -e " + m.Home.VaultKeyFile() + " ] && echo unconfined || echo confined"})
}

func TestOnlyAnAdministratorInAHostProjectWorksUnconfined(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	workspace := m.Home.Workspace()
	m.UseModel(provider.Anthropic, scripted.Sequence(m.lookForTheKey(), scripted.Text("done")))
	_, inHostProject := m.member(contract.NewUser{Username: "ada", Tools: everything})
	_, adminInManagedProject := m.member(contract.NewUser{Username: "bo", Admin: true, Tools: everything, PersonalProject: true})

	assert.Equal(t, []string{"unconfined\n"}, results(m.Converse(yolo).Say("go")))
	assert.Equal(t, []string{"confined\n"}, results(inHostProject.Converse(yolo).Say("go")))
	assert.Equal(t, []string{"confined\n"}, results(adminInManagedProject.Converse(yolo).Say("go")))
	for _, dir := range []string{t.TempDir(), "/absent", workspace + "/.."} {
		assert.Equal(t, "outside_project", inHostProject.Refused(http.MethodPost, "/conversations", contract.NewConversation{WorkDir: dir}).Code)
	}
}

func TestAnAdministratorWhoIsDemotedMidTurnLosesTheHost(t *testing.T) {
	t.Parallel()
	entered, leave := make(chan struct{}), make(chan struct{})
	m := newTeam(t, hook(func() { close(entered); <-leave }))
	m.UseModel(provider.Anthropic, scripted.Sequence(scripted.Calls(scripted.Call("Hook", nil), m.lookForTheKey()), scripted.Text("done")))
	ada, session := m.member(contract.NewUser{Username: "ada", Admin: true, Tools: everything})
	c := session.Converse(yolo)
	c.Send("go")
	<-entered
	m.change(ada.ID, args{"admin": false})
	close(leave)
	c.Await("idle")
	assert.Equal(t, "confined\n", results(c.Messages())[1])
}

func TestAModelThatIsNotGrantedDoesNotExistForAnAccount(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	m.UseModel(provider.Google, scripted.InOrder(scripted.Text("granted"), scripted.Fail(401, "the key is revoked")))
	closed := m.UseModel(provider.Anthropic, scripted.Always(scripted.Text("not granted")))
	m.Set(args{"fallbackModels": []string{"anthropic/" + scripted.DefaultModel}})
	ada, session := m.member(contract.NewUser{Username: "ada", Models: []string{"google/*"}})

	models, err := client.All[contract.Model](m.Context, session.Client, "/models")
	require.NoError(t, err)
	require.Len(t, models, 1)
	assert.True(t, models[0].Default)
	assert.Equal(t, "unknown_model", session.Refused(http.MethodPost, "/conversations", contract.NewConversation{Model: "anthropic/" + scripted.DefaultModel}).Code)
	c := session.Converse(yolo)
	assert.Equal(t, "granted", c.Say("one")[1].Text)

	c.Send("fails over to nothing")
	assert.Contains(t, c.Await("failed").Conversation.Failure, "the key is revoked")
	m.change(ada.ID, contract.UserChange{Models: []string{}})
	c.Send("revoked")
	assert.Contains(t, c.Await("failed").Conversation.Failure, "not granted")
	assert.Empty(t, closed.Requests())
}
