package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

// Each streamed reply has this many pieces after its first.
const (
	streamedPieces = 20
	streamedPace   = 50 * time.Millisecond
)

func measureStreams(ctx context.Context, r *rig, o options) ([]figure, error) {
	return atScale(o.streams, func(n int) (figure, error) {
		if err := r.streamAtOnce(ctx, n); err != nil {
			return figure{}, err
		}
		peak, err := peakMemory(r.daemon.Pid)
		return figure{fmt.Sprintf("%d conversations streaming at once", n), mebibytes(peak), "MiB", 500, "the daemon's peak RSS; no error"}, err
	})
}

// streamAtOnce holds every reply open until all have begun.
func (r *rig) streamAtOnce(ctx context.Context, n int) error {
	all, err := r.converse(ctx, n)
	if err != nil {
		return err
	}
	release := make(chan struct{})
	reply := scripted.Response{Text: "Here it is:", Hold: release, More: slices.Repeat([]string{" a few more words"}, streamedPieces), Pace: streamedPace}
	recording := r.model.play(n, scripted.Always(reply))
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		for _, c := range all {
			stream, _, err := r.follow(ctx, c)
			if err != nil {
				return err
			}
			group.Go(func() error { return expectReply(stream, reply.Text+strings.Join(reply.More, "")) })
		}
		if err := r.sendAll(ctx, all); err != nil {
			return err
		}
		defer close(release)
		_, err := recording.await(ctx)
		return err
	})
	return group.Wait()
}

// expectReply follows a turn whose last message must be want.
func expectReply(stream *client.Stream, want string) error {
	defer stream.Close()
	var last json.RawMessage
	err := watchTurn(stream, func(event client.Event) {
		if event.Name == contract.EventMessage {
			last = event.Data
		}
	})
	var message contract.Message
	if err == nil && (json.Unmarshal(last, &message) != nil || message.Text != want) {
		return fmt.Errorf("a client's last message is not the reply: %s", last)
	}
	return err
}
