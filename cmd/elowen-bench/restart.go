package main

import (
	"context"
	"fmt"
	"syscall"
	"time"

	"github.com/elowend/elowen/internal/testkit/scripted"
)

// measureRestarts times a daemon from its launch until /health answers. A killed
// daemon leaves PostgreSQL running, and a stopped one does not.
func measureRestarts(ctx context.Context, r *rig, o options) ([]figure, error) {
	if _, err := r.runTurns(ctx, 1, shortTurn); err != nil {
		return nil, err
	}
	var afterKill, afterStop samples
	relaunch := func(times *samples) error {
		began := time.Now()
		err := r.launch(ctx)
		*times = append(*times, time.Since(began))
		return err
	}
	for range o.restarts {
		r.kill()
		if err := relaunch(&afterKill); err != nil {
			return nil, err
		}
		if err := r.daemon.End(syscall.SIGTERM); err != nil {
			return nil, fmt.Errorf("stop the daemon: %w", err)
		}
		if err := relaunch(&afterStop); err != nil {
			return nil, err
		}
	}
	return []figure{
		{"Restart to healthy, after `kill -9`", afterKill.median(), "ms", 150, afterKill.String()},
		{"Restart to healthy, with PostgreSQL's start", afterStop.median(), "ms", 500, afterStop.String()},
	}, nil
}

func measureRecovery(ctx context.Context, r *rig, o options) ([]figure, error) {
	return atScale(o.turns, func(turns int) (figure, error) {
		took, err := r.timeRecovery(ctx, turns)
		return figure{fmt.Sprintf("Restart with %d unfinished turns", turns), took.Seconds(), "s", 5, "until all are dispatched"}, err
	})
}

// timeRecovery kills the daemon in the middle of so many replies, and times the
// next one from its launch until the model has every request again.
func (r *rig) timeRecovery(ctx context.Context, turns int) (time.Duration, error) {
	all, err := r.converse(ctx, turns)
	if err != nil {
		return 0, err
	}
	release := make(chan struct{})
	held := scripted.Always(scripted.Response{Text: "One moment.", Hold: release})
	recording := r.model.play(turns, held)
	if err := r.sendAll(ctx, all); err != nil {
		return 0, err
	}
	if _, err := recording.await(ctx); err != nil {
		return 0, err
	}
	r.kill()

	recording = r.model.play(turns, held)
	began := time.Now()
	if err := r.launch(ctx); err != nil {
		return 0, err
	}
	dispatched, err := recording.await(ctx)
	if err != nil {
		return 0, err
	}
	close(release)
	return dispatched.Sub(began), r.awaitAllIdle(ctx, all)
}
