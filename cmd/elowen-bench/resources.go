package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const shortTurn = 10 // steps

// measureCPU counts all that the conversations cost: creating them, their turns
// and a client on each.
func measureCPU(ctx context.Context, r *rig, o options) ([]figure, error) {
	postmaster, err := r.postmaster(ctx)
	if err != nil {
		return nil, err
	}
	spent := func() (daemon, server time.Duration, err error) {
		own, daemonErr := readProcess(r.daemon.Pid)
		server, serverErr := familyCPU(postmaster)
		return own.cpu, server, errors.Join(daemonErr, serverErr)
	}
	daemonBefore, serverBefore, err := spent()
	if err != nil {
		return nil, err
	}
	if _, err := r.runTurns(ctx, o.conversations, shortTurn); err != nil {
		return nil, err
	}
	daemon, server, err := spent()
	daemon, server = daemon-daemonBefore, server-serverBefore
	return []figure{{
		fmt.Sprintf("CPU for %d conversations × %d steps", o.conversations, shortTurn), (daemon + server).Seconds(), "s", 1.2,
		fmt.Sprintf("daemon %.2f s, PostgreSQL %.2f s", daemon.Seconds(), server.Seconds()),
	}}, err
}

// measureIdleMemory looks at a daemon that has worked, and then been left alone.
func measureIdleMemory(ctx context.Context, r *rig, o options) ([]figure, error) {
	postmaster, err := r.postmaster(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := r.runTurns(ctx, 1, shortTurn); err != nil {
		return nil, err
	}
	select {
	case <-time.After(o.settle):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	daemon, daemonErr := proportionalMemory(r.daemon.Pid)
	server, serverErr := familyMemory(postmaster)
	return []figure{
		{"Idle memory (PSS), daemon", mebibytes(daemon), "MiB", 35, fmt.Sprintf("%s after a turn of %d steps", o.settle, shortTurn)},
		{"Idle memory (PSS), with PostgreSQL", mebibytes(daemon + server), "MiB", 75, ""},
	}, errors.Join(daemonErr, serverErr)
}
