package main

import (
	"context"
	"time"

	"github.com/elowend/elowen/internal/testkit/scripted"
)

// measureSends times a message from before it is posted until the model has the
// request, in a new conversation and then again in the same one.
func measureSends(ctx context.Context, r *rig, o options) ([]figure, error) {
	all, err := r.converse(ctx, o.sends)
	if err != nil {
		return nil, err
	}
	var first, later samples
	var firstBytes int
	for _, c := range all {
		took, size, err := r.timeSend(ctx, c)
		if err != nil {
			return nil, err
		}
		first, firstBytes = append(first, took), size
		if took, _, err = r.timeSend(ctx, c); err != nil {
			return nil, err
		}
		later = append(later, took)
	}
	return []figure{
		{"Send to first request, first message", first.median(), "ms", 3, first.String()},
		{"Send to first request, second message", later.median(), "ms", 3, later.String()},
		{"First request, default tools", float64(firstBytes) / 1000, "KB", 16, ""},
	}, nil
}

func (r *rig) timeSend(ctx context.Context, c conversation) (took time.Duration, requestBytes int, err error) {
	recording := r.model.play(1, scripted.Always(scripted.Text("Done.")))
	began := time.Now()
	if err := r.send(ctx, c); err != nil {
		return 0, 0, err
	}
	arrived, err := recording.await(ctx)
	if err == nil {
		err = r.awaitIdle(ctx, c)
	}
	if err != nil {
		return 0, 0, err
	}
	_, sizes, err := recording.steps()
	if err != nil {
		return 0, 0, err
	}
	return arrived.Sub(began), sizes[0], nil
}
