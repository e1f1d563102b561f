package conversations

import (
	"context"
	"errors"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/conversations/internal/query"
)

var (
	// ErrNotClaimed means that there is nothing to do, or that the lease is lost.
	ErrNotClaimed = errors.New("the conversation is not working, or this daemon holds no lease")
	// ErrFenced means that the conversation has a newer owner, or is deleted.
	ErrFenced = errors.New("the conversation has another owner")
	// ErrStaleLeaf means that the branch has moved since the writer read it.
	ErrStaleLeaf = errors.New("the conversation's branch has moved")
)

// The SQLSTATEs that the fence function raises.
const (
	codeFenced    = "EL001"
	codeCommitted = "EL002"
	codeStaleLeaf = "EL003"
)

// Claim is the right to write for a conversation, with what a turn needs to
// know of its account and project.
type Claim struct {
	Conversation
	// Holder names the run of the daemon that made the claim.
	Holder string
	// Dismissed is set for a sub-agent that has no open call.
	Dismissed bool
	// Crashed is set when the owner before never released the conversation.
	Crashed          bool
	RecoveryAttempts int

	Username     string
	Instructions string
	// HasMemories is false when there is nothing to recall, so that nothing need be asked.
	HasMemories bool
	// Standing grants nothing to an account that is disabled or has left the project.
	Standing accounts.Standing

	ProjectName string
	ProjectKind string
	ProjectPath string
	// ProjectClosed is set if the project is being deleted, or is gone.
	ProjectClosed bool
}

// Claim makes the lease's holder the owner of a working conversation, and
// fences off any owner before.
func (s *Store) Claim(ctx context.Context, id, leaseHolder string) (Claim, error) {
	row, err := s.q.Claim(ctx, query.ClaimParams{ID: id, Holder: leaseHolder})
	if db.IsNoRows(err) {
		return Claim{}, ErrNotClaimed
	}
	claim := Claim{
		Conversation: fromRow(row.Conversation), Holder: leaseHolder, Dismissed: row.Dismissed,
		Crashed: row.Crashed, RecoveryAttempts: int(row.Conversation.RecoveryAttempts),
		Username: row.Username, Instructions: row.Instructions, HasMemories: row.HasMemories,
		ProjectName: row.ProjectName, ProjectKind: row.ProjectKind, ProjectPath: row.ProjectPath, ProjectClosed: row.ProjectClosed,
	}
	if row.Member {
		claim.Standing = accounts.Standing{
			Admin: row.Admin, Tools: row.Tools, Plugins: row.Plugins, PresetSettings: row.PresetSettings, Settings: row.Settings,
		}
	}
	return claim, err
}

// Seize gives a transaction that has locked a resting conversation an epoch of
// its own to write under. That also voids every cached copy of the branch.
func (s *Store) Seize(ctx context.Context, id string) (epoch int64, err error) {
	return s.q.Seize(ctx, id)
}

// DisownAll fences off every owner. A daemon calls it on taking the lease.
func (s *Store) DisownAll(ctx context.Context) error { return s.q.DisownAll(ctx) }

// WakeNested has the conversations work that wait inside a nested call. The
// program that made it went with the daemon before.
func (s *Store) WakeNested(ctx context.Context) error { return s.q.WakeNested(ctx) }

// Fence identifies one write of an owner.
type Fence struct {
	ConversationID string
	Epoch          int64
	// Write counts the writes of one claim from 1.
	Write int64
	// Leaf is where the writer expects the branch to end.
	Leaf int64
	// Appended is the number of entries that the write adds.
	Appended         int
	RecoveryAttempts int
}

// Commit sends the fence and whatever write queues as one transaction, in one
// round trip. It is safe to repeat with the same fence after a lost
// acknowledgement: a write that is already committed succeeds and adds nothing.
func (s *Store) Commit(ctx context.Context, f Fence, write func(context.Context) error) error {
	err := s.db.Batch(ctx, func(ctx context.Context) error {
		err := s.q.Fence(ctx, query.FenceParams{
			ID: f.ConversationID, Epoch: f.Epoch, Write: f.Write, Leaf: f.Leaf,
			Appended: int64(f.Appended), Attempts: int32(f.RecoveryAttempts),
		})
		if err != nil {
			return err
		}
		return write(ctx)
	})
	switch db.Code(err) {
	case codeCommitted:
		return nil
	case codeFenced:
		return ErrFenced
	case codeStaleLeaf:
		return ErrStaleLeaf
	}
	return err
}

// Release ends a claim, inside [Store.Commit]. The conversation takes the given
// status, unless input or an answer has come that keeps it working.
func (s *Store) Release(ctx context.Context, id string, status Status, failure string) error {
	return s.q.Release(ctx, query.ReleaseParams{ID: id, Status: string(status), Failure: journal.Printable(failure)})
}

// Abandon ends a claim as failed, inside [Store.Commit]. Queued input stays
// queued until more arrives, so that what cannot be stored is not tried for ever.
func (s *Store) Abandon(ctx context.Context, id, failure string) error {
	return s.q.Abandon(ctx, query.AbandonParams{ID: id, Failure: journal.Printable(failure)})
}
