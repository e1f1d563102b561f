package contract

import (
	"time"

	"github.com/elowend/elowen/plugins/sdk"
)

// Wait is something that a turn needs a person for.
type Wait struct {
	ID             string    `json:"id"`
	ConversationID string    `json:"conversationId"`
	RootID         string    `json:"rootId" doc:"The conversation at the top of the tree."`
	Kind           string    `json:"kind" enum:"approval,question,plan,view,computer" doc:"A wait for a computer takes no answer: it ends when that connects."`
	CallID         string    `json:"callId"`
	Tool           string    `json:"tool"`
	CreatedAt      time.Time `json:"createdAt"`

	Arguments Object `json:"arguments,omitempty"`
	Command   string `json:"command,omitempty"`
	Path      string `json:"path,omitempty"`
	Diff      string `json:"diff,omitempty" doc:"What the call would change in a file, as a unified diff, if the tool can tell."`
	Reason    string `json:"reason,omitempty" doc:"Why the call needs approval."`
	Always    []Rule `json:"always,omitempty" doc:"The rules that the decision always saves, for your account and this project."`

	WorkflowID string `json:"workflowId,omitempty" doc:"Set, with nodeId, for the approval of a node."`
	NodeID     string `json:"nodeId,omitempty"`

	ComputerID string `json:"computerId,omitempty" doc:"Set, with a reason that names it, for a computer that is offline."`

	Questions []sdk.Question `json:"questions,omitempty"`
	Plan      string         `json:"plan,omitempty" doc:"In Markdown."`
	View      *sdk.View      `json:"view,omitempty"`
}

// WaitAnswer closes a wait.
type WaitAnswer struct {
	Decision string       `json:"decision,omitempty" enum:"once,always,approve,deny" doc:"once or always for an approval, approve for a plan, and deny for any wait."`
	Reason   string       `json:"reason,omitempty" maxLength:"10000" doc:"Goes to the model with a denial."`
	Answers  []sdk.Answer `json:"answers,omitempty" doc:"For a question: one for each, in order."`
	Plan     string       `json:"plan,omitempty" doc:"Your own version of a plan that you approve."`
	Value    *string      `json:"value,omitempty" doc:"For a view: an action's value, or your text. It is kept exactly."`
}

// Rule is a permission rule. Of those that match a call, the last wins.
type Rule struct {
	ID        string `json:"id,omitempty" readOnly:"true"`
	ProjectID string `json:"projectId,omitempty" doc:"Absent for every project."`
	Tool      string `json:"tool" doc:"A tool's name, with wildcards."`
	Command   string `json:"command,omitempty" doc:"A shell command, with wildcards. Absent matches any."`
	Action    string `json:"action" enum:"allow,ask,deny"`
}
