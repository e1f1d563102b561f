package turn

import (
	"context"
	"fmt"
	"slices"

	"github.com/elowend/elowen/internal/ids"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/project"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/projects"
	"github.com/elowend/elowen/plugins/sdk"
)

// ProjectCaller is a tool call that asks about projects.
type ProjectCaller struct {
	Conversation conversations.Conversation
	Plugin       string
	// Approved is set if a person has allowed this very call, and no switch or rule.
	Approved bool
	// Move has the conversation moved with the call's result.
	Move func(project.Place)
}

func (c *call) Projects() sdk.Projects {
	c.requireDaemon()
	return c.run.ProjectsFor(ProjectCaller{c.run.Conversation, c.tool.Plugin, c.approved, func(to project.Place) { c.moveTo = &to }})
}

// MoveNote is how a model hears of a move, so that what it was sent stays as it was.
func MoveNote(from, to string) *journal.Input {
	return &journal.Input{
		Source: journal.SourceMove, ID: ids.New(), Quiet: true,
		Text: fmt.Sprintf("The working directory is now %s, and no longer %s.", to, from),
	}
}

// move ends the claim, which was made for the old place. The next one goes on with the turn.
func (r *run) move(to project.Place) error {
	note := MoveNote(r.WorkDir, to.WorkDir)
	r.stageWrite(func(ctx context.Context) error {
		if err := r.Projects.Move(ctx, r.ID, to); err != nil {
			return err
		}
		// What was allowed in a sandbox or on a computer must not let a model walk out of it.
		if r.place.Linked && to.ProjectID != r.ProjectID {
			if err := r.Store.Conversations.AskAgain(ctx, r.ID); err != nil {
				return err
			}
		}
		return r.Store.Inbox.Enqueue(ctx, r.ID, "move:"+note.ID, note)
	})
	r.again = true
	defer r.Projects.HintArtifacts()
	return r.release(conversations.Working, "")
}

// endClosed journals what is queued for a project that is being deleted, or is
// gone, and runs none of it.
func (r *run) endClosed() error {
	endsSomething := r.state.InTurn || slices.ContainsFunc(r.queue, startsTurn)
	if err := r.closeCalls("Not run: " + projects.ErrClosed.Message); err != nil {
		return err
	}
	if err := r.enter(len(r.queue), true); err != nil || !endsSomething {
		return err
	}
	return r.fail(projects.ErrClosed.Code, projects.ErrClosed.Message)
}
