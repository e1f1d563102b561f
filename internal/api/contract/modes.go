package contract

import "github.com/elowend/elowen/plugins/sdk"

// The modes of a conversation.
const (
	ModeBuild = "build"
	ModePlan  = "plan"
)

// Goal is what a conversation works towards by itself.
type Goal struct {
	Text     string        `json:"text"`
	Status   string        `json:"status" enum:"draft,active,paused,done"`
	Note     string        `json:"note,omitempty" doc:"Why it is paused, or what was achieved."`
	Subgoals []sdk.Subgoal `json:"subgoals" nullable:"false"`
	Turns    int           `json:"turns"`
	MaxTurns int           `json:"maxTurns"`
	Cost     *int64        `json:"cost" doc:"In micro-dollars, since its first turn. Null when a price is unknown."`
	MaxCost  *int64        `json:"maxCost,omitempty"`
}

// GoalChange sets the fields that it has. A new goal needs text, and is by
// default active, with 50 turns and no limit on money.
type GoalChange struct {
	Text     *string       `json:"text,omitempty"`
	Status   *string       `json:"status,omitempty" enum:"draft,active,paused,done"`
	Subgoals []sdk.Subgoal `json:"subgoals,omitzero" required:"false" doc:"The whole list."`
	MaxTurns *int          `json:"maxTurns,omitempty"`
	MaxCost  *int64        `json:"maxCost,omitempty" doc:"In micro-dollars. Zero is no limit."`
}

// ShownCard is a plugin's live card.
type ShownCard struct {
	Plugin string `json:"plugin"`
	Key    string `json:"key"`
	sdk.Card
}
