package turn

import (
	"context"
	"sync"

	"github.com/elowend/elowen/internal/events"
	"github.com/elowend/elowen/internal/executor/remote"
	"github.com/elowend/elowen/internal/store/conversations"
)

// Worker is the engine of a runner. It schedules nothing and claims nothing: it
// runs the loop on the claims that the daemon hands it.
type Worker struct {
	engine *Engine
	slots  sync.Map // of *slot, by conversation
}

// Daemon is what a worker asks of its daemon.
type Daemon interface {
	// RunTool has it run a call. When ctx ends it returns what the tool had.
	RunTool(context.Context, ToolCall) (ToolAnswer, error)
	Relay(context.Context, Relayed) (remote.Answer, error)
}

// NewWorker returns a worker. It needs no lease, runners, delegation or workflows.
func NewWorker(config Config, daemon Daemon) *Worker {
	engine := New(config)
	engine.daemon = daemon
	return &Worker{engine: engine}
}

// Run carries out a claim. The end of ctx interrupts the run.
func (w *Worker) Run(ctx context.Context, claim conversations.Claim) Report {
	s := new(slot)
	w.slots.Store(claim.ID, s)
	defer w.slots.CompareAndDelete(claim.ID, s)
	work, interrupt := context.WithCancel(w.engine.toolsRunning)
	defer interrupt()
	defer context.AfterFunc(ctx, func() {
		s.mail.Store(true) // the reason is in the inbox
		interrupt()
	})()
	r := &run{Engine: w.engine, work: work, slot: s, topic: events.Conversation(claim.ID)}
	r.hold(claim)
	return r.carryOut()
}

// Signal takes news for a conversation. It does not block. Mail for a run that
// has yet to begin can be dropped, since that will read its inbox.
func (w *Worker) Signal(id string, signal Signal) {
	switch signal {
	case SignalMail:
		if s, ok := w.slots.Load(id); ok {
			s.(*slot).mail.Store(true)
		}
	case SignalNoDispatch:
		w.engine.dispatching.end()
	case SignalToolsUp:
		w.engine.toolsRunning.end()
	case SignalAbort:
		w.engine.Abort()
	}
}
