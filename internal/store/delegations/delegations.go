// Package delegations stores the calls that parents have made of their children.
package delegations

import (
	"context"
	"time"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/delegations/internal/query"
)

// ErrNotFound means that there is no such call, or that the child is another's.
var ErrNotFound = fault.New(fault.NotFound, "child_not_found", "this conversation has no such sub-agent")

// Status says how a call or a workflow stands.
type Status string

// The statuses of a call or a workflow.
const (
	Running Status = "running"
	Done    Status = "done"
	Error   Status = "error"
	Stopped Status = "stopped"
)

// Call is one piece of work of a child. Its ID is also that of its result.
type Call struct {
	ID       string
	ParentID string
	ChildID  string
	Name     string
	// AfterSeq is the child's last entry before the call.
	AfterSeq   int64
	Unattended bool
	// WorkflowID is set for a workflow's node.
	WorkflowID string
	Status     Status
	Result     string
	StartedAt  time.Time
	EndedAt    *time.Time
}

// Store is the repository.
type Store struct{ q *query.Queries }

// New returns the repository of a database.
func New(database *db.DB) *Store { return &Store{query.New(database)} }

// Open adds a running call. A child has at most one.
func (s *Store) Open(ctx context.Context, c Call) error {
	return s.q.Open(ctx, query.OpenParams{
		ID: c.ID, ParentID: c.ParentID, ChildID: c.ChildID, Name: c.Name, AfterSeq: c.AfterSeq, Unattended: c.Unattended, WorkflowID: c.WorkflowID,
	})
}

// End gives a running call its result, and reports whether it was running.
func (s *Store) End(ctx context.Context, id string, status Status, result string) (bool, error) {
	ended, err := s.q.End(ctx, query.EndParams{ID: id, Status: string(status), Result: append([]byte{}, result...)})
	return ended > 0, err
}

// Get returns a call by id.
func (s *Store) Get(ctx context.Context, id string) (Call, error) { return one(s.q.Get(ctx, id)) }

// OpenOfChild returns the call that a child is working on.
func (s *Store) OpenOfChild(ctx context.Context, childID string) (Call, error) {
	return one(s.q.OpenOfChild(ctx, childID))
}

// OpenOfParent returns a parent's running calls, by child.
func (s *Store) OpenOfParent(ctx context.Context, parentID string) ([]Call, error) {
	return many(s.q.OpenOfParent(ctx, parentID))
}

// Untaken returns the calls that have ended while their workflow's node still runs.
func (s *Store) Untaken(ctx context.Context, workflowID string) ([]Call, error) {
	return many(s.q.Untaken(ctx, workflowID))
}

// CountOpen counts a parent's running calls.
func (s *Store) CountOpen(ctx context.Context, parentID string) (int, error) {
	count, err := s.q.CountOpen(ctx, parentID)
	return int(count), err
}

// Latest returns the newest call of one of a parent's children.
func (s *Store) Latest(ctx context.Context, parentID, childID string) (Call, error) {
	return one(s.q.Latest(ctx, query.LatestParams{ParentID: parentID, ChildID: childID}))
}

// LatestOfEach returns the newest call of each of a parent's children, newest
// first and without its result. It leaves out those that ended before endedAfter.
func (s *Store) LatestOfEach(ctx context.Context, parentID string, endedAfter time.Time, limit int) ([]Call, error) {
	return many(s.q.LatestOfEach(ctx, query.LatestOfEachParams{ParentID: parentID, EndedAfter: endedAfter, MaxRows: int32(limit)}))
}

// Live counts, for each conversation, the results that it is still owed.
func (s *Store) Live(ctx context.Context, conversationIDs []string) (map[string]int, error) {
	rows, err := s.q.Live(ctx, conversationIDs)
	live := make(map[string]int, len(rows))
	for _, row := range rows {
		live[row.ID] = int(row.Live)
	}
	return live, err
}

// WithChildren returns those of the conversations that have ever delegated.
func (s *Store) WithChildren(ctx context.Context, conversationIDs []string) ([]string, error) {
	return s.q.WithChildren(ctx, conversationIDs)
}

// Activity is what holds a child's call open, beside its own turn.
type Activity struct {
	HasJob, HasChildren bool
	// Quiet is the time since its last entry, input or answer.
	Quiet time.Duration
}

// Activity looks at an existing conversation.
func (s *Store) Activity(ctx context.Context, conversationID string) (Activity, error) {
	row, err := s.q.Activity(ctx, conversationID)
	return Activity{HasJob: row.HasJob, HasChildren: row.HasChildren, Quiet: time.Duration(row.QuietSeconds * float64(time.Second))}, err
}

// Due returns the children whose calls may have to end.
func (s *Store) Due(ctx context.Context, stall time.Duration) ([]string, error) {
	return s.q.Due(ctx, stall.Milliseconds())
}

// Request is what a tool call has created.
type Request struct {
	// SubjectID is the child or the workflow, and ResultID what it will report as.
	SubjectID string
	ResultID  string
}

// FindRequest returns what a tool call created when it ran before, if it did.
func (s *Store) FindRequest(ctx context.Context, conversationID, toolCallID string) (Request, bool, error) {
	row, err := s.q.FindRequest(ctx, query.FindRequestParams{ConversationID: conversationID, ToolCallID: toolCallID})
	if db.IsNoRows(err) {
		return Request{}, false, nil
	}
	return Request(row), err == nil, err
}

// NoteRequest records what a tool call creates, in the transaction that does.
func (s *Store) NoteRequest(ctx context.Context, conversationID, toolCallID string, r Request) error {
	return s.q.NoteRequest(ctx, query.NoteRequestParams{ConversationID: conversationID, ToolCallID: toolCallID, SubjectID: r.SubjectID, ResultID: r.ResultID})
}

func one(r query.DelegationCall, err error) (Call, error) {
	if db.IsNoRows(err) {
		return Call{}, ErrNotFound
	}
	return Call{
		ID: r.ID, ParentID: r.ParentID, ChildID: r.ChildID, Name: r.Name, AfterSeq: r.AfterSeq, Unattended: r.Unattended,
		WorkflowID: r.WorkflowID, Status: Status(r.Status), Result: string(r.Result), StartedAt: r.StartedAt, EndedAt: r.EndedAt,
	}, err
}

func many[Row query.DelegationCall | query.LatestOfEachRow](rows []Row, err error) ([]Call, error) {
	calls := make([]Call, len(rows))
	for i := range rows {
		calls[i], _ = one(query.DelegationCall(rows[i]), nil)
	}
	return calls, err
}
