package turn

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/waits"
	"github.com/elowend/elowen/plugins/sdk"
)

const (
	maxPlanBytes = 100_000
	planModeOver = "Plan mode is over: do the work itself, and submit no plan."
)

//go:embed plan.md
var planModePrompt string

// plan is a conversation's plan. The journal holds it, so it follows a fork, a
// rewind and a move, and no clear can bring it back. Its file is a copy.
type plan struct {
	text string
	// path is empty until this session has made the copy on its present target.
	path string
}

func checkPlan(text string) error {
	if len(text) > maxPlanBytes {
		return fmt.Errorf("the plan has %d bytes, and the limit is %d", len(text), maxPlanBytes)
	}
	return nil
}

// copyPlan puts the plan on the target, if it is needed there. A sub-agent's
// outputs are its root's, and so is the plan.
func (r *run) copyPlan() (err error) {
	if r.plan.path != "" || r.ParentID() != "" || (!r.PlanMode && r.plan.text == "") {
		return nil
	}
	if r.plan.path, err = r.place.Executor.StoreOutput(r.writing, r.PlanFile(), []byte(r.plan.text)); err == nil {
		return nil
	}
	if r.plan.path = ""; r.checkLink() != nil || !r.PlanMode {
		return r.checkLink()
	}
	return fault.New(fault.Conflict, "plan_not_stored", "the plan's file cannot be made: %v", err)
}

// modePrompt is what the system prompt says of the mode, after what it last said.
func (r *run) modePrompt(last *journal.Setup) string {
	switch {
	case r.PlanMode:
		return fmt.Sprintf(strings.TrimSpace(planModePrompt), r.plan.path)
	case r.plan.text != "" && r.plan.path != "":
		return planModeOver + " The plan is in " + r.plan.path
	case last == nil:
		return ""
	case last.PlanMode:
		return planModeOver
	}
	return last.ModePrompt
}

// isPlan reports whether a path that a model wrote names the plan.
func (c *call) isPlan(file string) bool {
	if !path.IsAbs(file) {
		file = path.Join(c.turn.WorkDir, file)
	}
	return c.plan.path != "" && path.Clean(file) == c.plan.path
}

func (c *call) SubmitPlan(_ context.Context, text string) (sdk.PlanVerdict, error) {
	text = cmp.Or(text, c.plan.text)
	answer, err := c.await(waits.Plan, WaitRequest{Plan: text}, func() error {
		if !c.turn.PlanMode {
			return errors.New("the conversation is not in plan mode")
		} else if strings.TrimSpace(text) == "" {
			return fmt.Errorf("the plan is empty: write it to %s first", c.plan.path)
		}
		return checkPlan(text)
	})
	if err != nil {
		return sdk.PlanVerdict{}, err
	}
	verdict := sdk.PlanVerdict{Approved: answer.Decision == Approve, Reason: answer.Reason}
	if answer.Plan != "" && answer.Plan != text {
		text, verdict.Edited = answer.Plan, answer.Plan
	}
	c.newPlan, c.endsPlanMode = &text, verdict.Approved
	return verdict, nil
}

// leavePlanMode commits with the result that tells the model so.
func (r *run) leavePlanMode() error {
	r.stageWrite(func(ctx context.Context) error { return r.Store.Conversations.SetPlanMode(ctx, r.ID, false) })
	r.again = true // a new claim has the target and the tools of build mode
	return r.release(conversations.Working, "")
}

// planExecutor is a call's executor where there is a plan. It answers for the
// plan's path from the journal, and in plan mode writes nothing else.
type planExecutor struct {
	sdk.Executor
	call *call
}

func (e planExecutor) Resolve(ctx context.Context, file string) (string, error) {
	if e.call.isPlan(file) {
		return e.call.plan.path, nil
	}
	return e.Executor.Resolve(ctx, file)
}

func (e planExecutor) ReadChunk(ctx context.Context, file string, offset, length int64) (sdk.Chunk, error) {
	if !e.call.isPlan(file) {
		return e.Executor.ReadChunk(ctx, file, offset, length)
	}
	p := e.call.plan
	if p.text == "" {
		return sdk.Chunk{}, &fs.PathError{Op: "read", Path: file, Err: fs.ErrNotExist}
	}
	rest := p.text[min(max(offset, 0), int64(len(p.text))):]
	return sdk.Chunk{Path: p.path, Size: int64(len(p.text)), Data: []byte(rest[:min(max(length, 0), int64(len(rest)))])}, nil
}

func (e planExecutor) ReadFile(ctx context.Context, file string, limit int64) ([]byte, error) {
	if !e.call.isPlan(file) {
		return e.Executor.ReadFile(ctx, file, limit)
	}
	chunk, err := e.ReadChunk(ctx, file, 0, limit)
	if chunk.Size > limit {
		return nil, &fs.PathError{Op: "read", Path: file, Err: sdk.ErrTooLarge}
	}
	return chunk.Data, err
}

func (e planExecutor) WriteFile(ctx context.Context, file string, data []byte, expect string) error {
	c := e.call
	var digest string
	if c.plan.text != "" {
		digest = sdk.Digest([]byte(c.plan.text))
	}
	switch {
	case !c.turn.PlanMode:
		return e.Executor.WriteFile(ctx, file, data, expect)
	case !c.isPlan(file):
		return &fs.PathError{Op: "write", Path: file, Err: sdk.ErrReadOnly}
	case expect != digest:
		return &fs.PathError{Op: "write", Path: file, Err: sdk.ErrChanged}
	}
	if err := checkPlan(string(data)); err != nil {
		return err
	}
	c.newPlan = new(string(data))
	return nil
}
