package tui

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/tui/paint"
	"github.com/elowend/elowen/internal/tui/transcript"
)

// agents is the work that runs under the conversation.
type agents struct {
	tree
	// stale is set if the state changed while the tree was loading.
	loading, stale bool
}

// tree is a conversation's running sub-agents and workflows, oldest first.
type tree struct {
	children  []child
	workflows []contract.Workflow
}

type child struct {
	contract.Child
	tree
}

func fetchTree(ctx context.Context, link client.Link, id string) (t tree, err error) {
	children, err := client.Fetch[contract.Child](ctx, link, client.Route("conversations", id, "children"))
	if err != nil {
		return t, err
	}
	for _, c := range slices.Backward(children) {
		if c.Status != "running" {
			continue
		}
		var under tree
		if c.PendingResults > 0 {
			if under, err = fetchTree(ctx, link, c.ID); err != nil {
				return t, err
			}
		}
		t.children = append(t.children, child{c, under})
	}
	t.workflows, err = client.Fetch[contract.Workflow](ctx, link, client.Route("conversations", id, "workflows"))
	t.workflows = slices.DeleteFunc(t.workflows, func(w contract.Workflow) bool { return w.Status != "running" })
	return t, err
}

func (m *model) loadAgents() tea.Cmd {
	a, id, feed := &m.agents, m.state.Conversation.ID, m.feed
	if m.state.Conversation.PendingResults == 0 {
		a.tree = tree{}
		return nil
	}
	if a.stale = a.loading; a.loading {
		return nil
	}
	a.loading = true
	return request(m, func(ctx context.Context) (tree, error) { return fetchTree(ctx, m.link, id) }, func(t tree, err error) tea.Cmd {
		if feed != m.feed {
			return nil
		}
		if a.loading = false; err == nil { // after a failure, the next tick tries again
			a.tree = t
		}
		if a.stale {
			return m.loadAgents()
		}
		return nil
	})
}

// name finds a sub-agent at any depth.
func (t tree) name(id string) string {
	for _, c := range t.children {
		if c.ID == id {
			return c.Name
		}
		if name := c.name(id); name != "" {
			return name
		}
	}
	return ""
}

// whoAsks is empty for a wait of the conversation itself.
func (m *model) whoAsks(wait contract.Wait) string {
	switch {
	case wait.NodeID != "":
		return "Node " + wait.NodeID
	case wait.ConversationID == m.state.Conversation.ID:
		return ""
	}
	return "Sub-agent " + cmp.Or(m.agents.name(wait.ConversationID), wait.ConversationID)
}

func (t tree) view(spinner string) (lines []string) {
	for _, c := range t.children {
		if c.WorkflowID == "" {
			lines = append(lines, c.view(spinner)...)
		}
	}
	for _, w := range t.workflows {
		lines = append(lines, t.workflowView(w, spinner)...)
	}
	return lines
}

func (c child) view(spinner string) []string {
	facts := []string{elapsed(time.Since(c.StartedAt)), transcript.Label(c.Model)}
	if c.Usage.Requests > 0 {
		facts = append(facts, cost(c.Usage))
	}
	if c.ConversationStatus == "waiting" && c.PendingResults == 0 {
		spinner, facts[0] = paint.Warning.Render("?"), "needs you"
	}
	line := spinner + " " + transcript.Label(c.Name) + "  " + paint.Faint.Render(joinFacts(facts...))
	return append([]string{line}, paint.Prefix("  ", c.tree.view(spinner))...)
}

// workflowView has a line for each node that is active or has failed, and one for
// those to come.
func (t tree) workflowView(w contract.Workflow, spinner string) []string {
	var lines, next []string
	done := 0
	for _, node := range w.Nodes {
		name := transcript.Label(node.ID)
		switch running := slices.IndexFunc(t.children, func(c child) bool { return c.ID == node.ChildID }); {
		case node.Status == "done":
			done++
		case node.Status == "pending":
			next = append(next, name)
		case node.Status == "waiting":
			lines = append(lines, paint.Warning.Render("? ")+name+paint.Faint.Render("  needs you"))
		case node.Status != "running":
			lines = append(lines, paint.Bad.Render("✗ ")+name+"  "+paint.Faint.Render(transcript.Label(cmp.Or(node.Failure, node.Status))))
		case running >= 0:
			lines = append(lines, t.children[running].view(spinner)...)
		default:
			lines = append(lines, spinner+" "+name)
		}
	}
	if len(next) > 0 {
		lines = append(lines, paint.Faint.Render("○ "+strings.Join(next, ", ")))
	}
	head := paint.Accent.Render("◆ ") + transcript.Label(cmp.Or(w.Title, "Workflow")) + paint.Faint.Render(fmt.Sprintf("  %d of %d done", done, len(w.Nodes)))
	return append([]string{head}, paint.Prefix("  ", lines)...)
}

// background lets the turn go on without what it waits for.
func (m *model) background() tea.Cmd {
	c := m.state.Conversation
	return request(m, func(ctx context.Context) (int, error) { return moveToBackground(ctx, m.link, c) }, func(moved int, err error) tea.Cmd {
		if m.report("Not moved to the background", err); err == nil && moved == 0 {
			m.hint = "No command or sub-agent is in the foreground"
		}
		return nil
	})
}

func moveToBackground(ctx context.Context, link client.Link, c contract.Conversation) (moved int, err error) {
	var now contract.Conversation
	if err := link.Call(ctx, http.MethodGet, conversationPath(c), nil, &now); err != nil {
		return 0, err
	}
	under, err := fetchTree(ctx, link, c.ID)
	if err != nil {
		return 0, err
	}
	var paths []string
	for _, process := range now.Processes {
		if process.Mode == "foreground" {
			paths = append(paths, conversationPath(c, "processes", process.ID, "detach"))
		}
	}
	for _, child := range under.children {
		if child.WorkflowID == "" {
			paths = append(paths, conversationPath(c, "children", child.ID, "background"))
		}
	}
	for _, w := range under.workflows {
		paths = append(paths, client.Route("workflows", w.ID, "background"))
	}
	for _, path := range paths {
		// A conflict is something that has ended, or is in the background already.
		if err := link.Call(ctx, http.MethodPost, path, nil, nil); err == nil {
			moved++
		} else if !client.HasStatus(err, http.StatusConflict) {
			return moved, err
		}
	}
	return moved, nil
}
