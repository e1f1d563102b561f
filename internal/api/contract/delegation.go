package contract

import (
	"time"

	"github.com/elowend/elowen/plugins/sdk"
)

// Child is a sub-agent, as of its latest call. Its id is a conversation's.
type Child struct {
	ID         string     `json:"id"`
	Name       string     `json:"name"`
	Status     string     `json:"status" enum:"running,done,error,stopped"`
	ResultID   string     `json:"resultId"`
	WorkflowID string     `json:"workflowId,omitempty" doc:"Set for a workflow's node."`
	StartedAt  time.Time  `json:"startedAt"`
	EndedAt    *time.Time `json:"endedAt,omitempty"`

	Model              string `json:"model"`
	AgentType          string `json:"agentType,omitempty"`
	ConversationStatus string `json:"conversationStatus" enum:"idle,working,waiting,failed"`
	PendingResults     int    `json:"pendingResults" doc:"Its own sub-agents and workflows that have yet to report."`
	HasChildren        bool   `json:"hasChildren" doc:"Whether it has had sub-agents of its own."`
	Usage              Usage  `json:"usage" doc:"With that of its sub-agents."`
}

// Result is the whole text of a call.
type Result struct {
	Status string `json:"status" enum:"done,error,stopped"`
	Text   string `json:"text"`
}

// NewWorkflow starts a workflow from nodes, or from the bytes of a file.
type NewWorkflow struct {
	Title string     `json:"title,omitempty"`
	Nodes []sdk.Node `json:"nodes,omitempty"`
	File  []byte     `json:"file,omitzero" required:"false" doc:"JSON or YAML, in Base64: a list of nodes, or an object with title and nodes."`
}

// Workflow is a graph of sub-agents.
type Workflow struct {
	ID             string         `json:"id"`
	ConversationID string         `json:"conversationId"`
	Title          string         `json:"title"`
	Status         string         `json:"status" enum:"running,done,error,stopped"`
	Generation     int            `json:"generation" doc:"Counts its runs."`
	ResultID       string         `json:"resultId" doc:"That of this run's summary."`
	Nodes          []WorkflowNode `json:"nodes" nullable:"false"`
	CreatedAt      time.Time      `json:"createdAt"`
	EndedAt        *time.Time     `json:"endedAt,omitempty"`
}

// WorkflowNode is one node's progress.
type WorkflowNode struct {
	ID      string   `json:"id"`
	Deps    []string `json:"deps" nullable:"false"`
	Status  string   `json:"status" enum:"pending,running,waiting,done,error,skipped"`
	ChildID string   `json:"childId,omitempty"`
	Failure string   `json:"failure,omitempty"`
}

// Resume runs a workflow's unfinished nodes again.
type Resume struct {
	Generation int `json:"generation,omitempty" minimum:"0" maximum:"1000000000" doc:"If given, the run that was seen to fail."`
}

// NewDefinition adds or replaces the sub-agent definition that it names.
type NewDefinition struct {
	Markdown string `json:"markdown" doc:"With name, description, tools and model in its front matter."`
}

// Definition is a kind of sub-agent.
type Definition struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Tools       []string `json:"tools,omitempty" doc:"Absent for all of the caller's."`
	Model       string   `json:"model,omitempty"`
	ReadOnly    bool     `json:"readOnly"`
	BuiltIn     bool     `json:"builtIn"`
	Markdown    string   `json:"markdown"`
}
