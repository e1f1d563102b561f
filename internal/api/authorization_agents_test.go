package api_test

import (
	"net/http"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
)

// newWorkflow starts one node, which with approval waits for as long as the scene lasts.
func (s *scene) newWorkflow(approval bool) string {
	nodes := []object{{"id": theOwner, "task": "I am " + theOwner, "approval": approval}}
	return s.creator(s.asOwner)(s.conversation().Path("/workflows"), object{"title": theOwner, "nodes": nodes})()
}

func (s *scene) doneWorkflow() string {
	id := s.newWorkflow(false)
	s.conversation().AwaitState(func(state contract.State) bool { return state.Conversation.PendingResults == 0 })
	return id
}

func (s *scene) stoppedWorkflow() string {
	s.asOwner.Call(http.MethodPost, "/workflows/"+s.thing("workflow")+"/stop", nil, nil)
	return s.thing("workflow")
}

// only returns the id of the one item in a list of the conversation's.
func (s *scene) only(list string) string {
	var found contract.List[contract.Ref]
	s.asOwner.Call(http.MethodGet, s.conversation().Path(list), nil, &found)
	require.Len(s.t, found.Items, 1)
	return found.Items[0].ID
}

func (s *scene) finishedChild() string {
	s.thing("doneWorkflow")
	return s.only("/children")
}

// awaited has the turn wait in the foreground for work that never ends.
func (s *scene) awaited(prompt, list string) func() string {
	return func() string {
		s.conversation().Send(prompt)
		s.conversation().Await("waiting")
		return s.only(list)
	}
}

func (s *scene) newDefinition() string {
	name := s.newName()
	s.asRoot.Call(http.MethodPost, "/definitions", contract.NewDefinition{Markdown: "---\nname: " + name + "\ndescription: Reads.\n---\nRead."}, nil)
	return name
}
