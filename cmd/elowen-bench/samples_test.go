package main

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func milliseconds(values ...int) (s samples) {
	for _, value := range values {
		s = append(s, time.Duration(value)*time.Millisecond)
	}
	return s
}

func TestPercentileIsByNearestRank(t *testing.T) {
	t.Parallel()
	s := milliseconds(40, 15, 50, 20, 35)
	for p, want := range map[int]float64{0: 15, 20: 15, 21: 20, 40: 20, 50: 35, 95: 50, 100: 50} {
		assert.Equal(t, want, s.percentile(p), "p%d", p)
	}
	assert.Equal(t, milliseconds(40, 15, 50, 20, 35), s, "the order of steps is kept")
	assert.Equal(t, "p50 7 ms, p95 7 ms", milliseconds(7).String())
}

func TestWindowsPoolTheFirstAndLastTenth(t *testing.T) {
	t.Parallel()
	assert.Equal(t, []window{{1, 50}, {451, 500}}, windows(500))
	assert.Equal(t, []window{{1, 1}, {3, 3}}, windows(3))
	assert.Equal(t, milliseconds(2, 3, 6, 7), window{2, 3}.of([]samples{milliseconds(1, 2, 3, 4), milliseconds(5, 6, 7, 8)}))
}

func TestAStepRunsFromAReplyToTheNextRequest(t *testing.T) {
	t.Parallel()
	at := func(ms int64) time.Time { return time.UnixMilli(ms) }
	r := &recording{expected: 3, complete: make(chan struct{})}
	r.noteReply(at(0)) // left over from the recording before
	r.noteArrival(at(10), 100)
	r.noteReply(at(20))
	r.noteArrival(at(22), 200)
	r.noteReply(at(40))
	_, _, err := r.steps()
	require.ErrorContains(t, err, "got 2 requests")

	r.noteArrival(at(45), 300)
	steps, sizes, err := r.steps()
	require.NoError(t, err)
	assert.Equal(t, milliseconds(2, 5), steps)
	assert.Equal(t, []int{100, 200, 300}, sizes)
}

func TestReportJudgesEachFigure(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	report{figures: []figure{{"at", 3, "ms", 3, "x"}, {"over", 1234.4, "MiB", 500, ""}, {"free", 0.12345, "s", 0, ""}}}.print(&out)
	assert.Contains(t, out.String(), "| at | 3 ms | 3 ms | met | x |\n| over | 1234 MiB | 500 MiB | **missed** |  |\n| free | 0.123 s |  |  |  |\n")
}

func TestCPUIncludesChildrenThatExited(t *testing.T) {
	t.Parallel()
	p, err := parseStat(7, "7 (a) b (c) S 3 7 7 0 -1 4194560 900 800 0 0 1 20 300 4000 20 0 1")
	require.NoError(t, err)
	assert.Equal(t, process{pid: 7, parent: 3, cpu: 43210 * time.Millisecond}, p)
	_, err = parseStat(7, "7 (a) S 3")
	assert.ErrorContains(t, err, "cut short")
}

func TestBadOptionsAreNamed(t *testing.T) {
	t.Parallel()
	for args, want := range map[string]string{"-only step,fast": `no scenario "fast"`, "-steps 0": "-steps must be at least 1", "step": "-only"} {
		_, err := parseOptions(strings.Fields(args), io.Discard)
		assert.ErrorContains(t, err, want)
	}
}

func TestTheFileHasItsStatedSize(t *testing.T) {
	t.Parallel()
	assert.Len(t, notes, 184)
}
