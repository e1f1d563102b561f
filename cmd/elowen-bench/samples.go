package main

import (
	"fmt"
	"slices"
	"time"
)

// samples are repeated timings of one thing. There must be at least one.
type samples []time.Duration

// percentile is in milliseconds, by nearest rank.
func (s samples) percentile(p int) float64 {
	rank := max(1, (p*len(s)+99)/100)
	return float64(slices.Sorted(slices.Values(s))[rank-1]) / float64(time.Millisecond)
}

func (s samples) median() float64 { return s.percentile(50) }

func (s samples) String() string {
	return fmt.Sprintf("p50 %s ms, p95 %s ms", rounded(s.median()), rounded(s.percentile(95)))
}

// window is a range of steps, counted from 1, with both ends included.
type window struct{ first, last int }

// windows are the first and the last tenth of a conversation.
func windows(steps int) []window {
	return []window{{1, tenth(steps)}, {steps - tenth(steps) + 1, steps}}
}

// of pools the window's steps from several conversations.
func (w window) of(conversations []samples) (pooled samples) {
	for _, steps := range conversations {
		pooled = append(pooled, steps[w.first-1:w.last]...)
	}
	return pooled
}
