package main

import (
	"context"
	"fmt"
)

const stepTarget = 2.5 // times the floor

// measureSteps runs Elowen alone, the floor, and Elowen with a client in turn,
// so that the machine's noise falls on all three alike.
func measureSteps(ctx context.Context, r *rig, o options) (figures []figure, err error) {
	var alone, watched, floor []samples
	for range o.rounds {
		steps, sizes, err := r.timeSteps(ctx, o.steps, false)
		if err != nil {
			return nil, err
		}
		alone = append(alone, steps)
		if steps, err = r.timeFloor(ctx, sizes); err != nil {
			return nil, err
		}
		floor = append(floor, steps)
		if steps, _, err = r.timeSteps(ctx, o.steps, true); err != nil {
			return nil, err
		}
		watched = append(watched, steps)
	}
	for _, w := range windows(o.steps) {
		name, floor := fmt.Sprintf("Steps %d-%d", w.first, w.last), w.of(floor)
		beside := func(name string, steps samples) figure {
			return figure{name, steps.median() / floor.median(), "× floor", stepTarget, steps.String()}
		}
		figures = append(figures,
			beside(name, w.of(alone)),
			beside(name+", with an SSE client", w.of(watched)),
			figure{name: name + ", the floor", value: floor.median(), unit: "ms", detail: floor.String()},
		)
	}
	return figures, nil
}

// timeSteps runs one conversation, and also returns the size of each request.
func (r *rig) timeSteps(ctx context.Context, steps int, watched bool) (samples, []int, error) {
	created, err := r.converse(ctx, 1)
	if err != nil {
		return nil, nil, err
	}
	recording := r.model.play(steps+1, readRepeatedly(steps))
	if watched {
		err = r.watchedTurn(ctx, created[0])
	} else if err = r.send(ctx, created[0]); err == nil {
		recording.awaitEnd(ctx)
		err = r.awaitIdle(ctx, created[0])
	}
	if err != nil {
		return nil, nil, err
	}
	return recording.steps()
}
