//go:build unix

package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestAChildOnAComputerReachesNoFurtherThanItsCaller(t *testing.T) {
	t.Parallel()
	other, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	var child atomic.Pointer[string]
	i, _, _ := serveScript(t, scripted.Cast(map[string]scripted.Script{
		"root": func(r scripted.Request) scripted.Response {
			switch {
			case r.Replies() == 0:
				return scripted.Calls(scripted.Call("Delegate", map[string]any{"task": "@child", "cwd": other}), delegating("child"))
			case child.Load() != nil:
				return scripted.Call("DelegateContinue", map[string]any{"id": *child.Swap(nil), "message": "go on"})
			}
			return scripted.Text("noted")
		},
		"child": scripted.Steps(scripted.Text("done")),
	}))
	laptop := i.Pair(i.Session, "laptop")
	laptop.Quit()
	laptop.Await(false)
	laptop.Start(other)
	laptop.Await(true)
	i.Converse(contract.NewConversation{ProjectID: laptop.ID, WorkDir: other}) // it is on offer

	root := i.Converse(contract.NewConversation{ProjectID: laptop.ID, Yolo: true})
	root.Send("@root")
	require.Len(t, root.Delivered(), 1)
	assert.Contains(t, toolResults(root.Messages())[0], "outside the directories")

	i.Call(http.MethodPatch, root.Path(""), map[string]any{"projectId": projectsOf(i.Session)[0].ID}, nil)
	child.Store(&root.Child(0).ID)
	results := toolResults(root.Say("again"))
	assert.Contains(t, results[len(results)-1], "a project that this conversation has left")
}

func TestAModelThatLeavesAComputerMustAskAgain(t *testing.T) {
	i, _, c := serveOnComputer(t, scripted.Steps(scripted.Call("Project", map[string]any{"action": "switch", "name": "doomed"}), bashCall("touch ran"), scripted.Text("done")))
	newDoomed(i, "host")
	c.Send("leave")
	assert.Equal(t, "approval", c.Await("waiting").Waits[0].Kind)
}

func TestADeletedAccountsComputerIsCutOffAndItsProjectsAreDeleted(t *testing.T) {
	t.Parallel()
	i, _, _ := serveScript(t, nil)
	ada := i.AddUser(contract.NewUser{Username: "ada"})
	var issued contract.IssuedToken
	i.LogIn("ada").Call(http.MethodPost, "/auth/tokens", contract.NewToken{Name: "script"}, &issued)
	laptop := i.Pair(i.Bearer(issued.Token), "laptop")
	require.NoError(t, os.WriteFile(filepath.Join(laptop.Dir, "file"), nil, 0o600))
	i.Call(http.MethodDelete, "/users/"+ada.ID, nil, nil)
	assert.Equal(t, 1, laptop.Wait())
	assert.FileExists(t, filepath.Join(laptop.Dir, "file"))
	assert.Equal(t, "project_not_found", i.Refused(http.MethodGet, "/projects/"+laptop.ID+"/deletion", nil).Code)
	assert.Regexp(t, `project.delete +laptop`, i.Run(i.Command("audit")).Stdout)
}
