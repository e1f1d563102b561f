package wire

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/fault"
)

// inBubble fails a test that deadlocks or leaves a goroutine behind.
func inBubble(t *testing.T, test func(*testing.T)) {
	t.Parallel()
	synctest.Test(t, test)
}

func connect(t *testing.T, near, far Config) (a, b *Conn) {
	t.Helper()
	one, other := net.Pipe()
	var opening sync.WaitGroup
	var errA, errB error
	opening.Go(func() { a, errA = Open(t.Context(), one, near) })
	b, errB = Open(t.Context(), other, far)
	opening.Wait()
	require.NoError(t, errors.Join(errA, errB))
	t.Cleanup(a.Close)
	t.Cleanup(b.Close)
	return a, b
}

func serving[P, R any](answer func(context.Context, P) (R, error)) Config {
	return Config{Calls: map[string]Handler{"do": Handle(answer)}}
}

func TestBothEndsCallAtOnceWithinTheWindow(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		var running atomic.Int32
		release := make(chan struct{})
		config := serving(func(_ context.Context, n int) (int, error) {
			running.Add(1)
			<-release
			return 2 * n, nil
		})
		config.MaxCalls = 3
		a, b := connect(t, config, config)
		var calls sync.WaitGroup
		for n := range 100 {
			calls.Go(func() {
				var got int
				assert.NoError(t, []*Conn{a, b}[n%2].Call(t.Context(), "do", n, &got))
				assert.Equal(t, 2*n, got)
			})
		}
		synctest.Wait()
		assert.EqualValues(t, 6, running.Load())
		close(release)
		calls.Wait()
	})
}

func TestPartialResultsAndNotificationsKeepTheirOrder(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		var got []int
		var far *Conn
		var late func(any) error
		take := Receive(func(n int) { got = append(got, n) })
		count := HandleStream(func(_ context.Context, _ any, partial func(any) error) (int, error) {
			late = partial
			return 4, errors.Join(partial(1), far.Notify("n", 2), far.Notify("unknown", 0), partial(3))
		})
		near, far := connect(t, Config{Notes: map[string]Receiver{"n": take}}, Config{Calls: map[string]Handler{"do": count}})
		var last int
		require.NoError(t, near.Stream(t.Context(), "do", nil, take, &last))
		assert.Equal(t, []int{1, 2, 3, 4}, append(got, last))
		assert.ErrorContains(t, late(5), "has been answered")
	})
}

func TestASlowReceiverHoldsUpTheSender(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		taken := make(chan int)
		a, _ := connect(t, Config{}, Config{Notes: map[string]Receiver{"n": Receive(func(n int) { taken <- n })}})
		var sent atomic.Int32
		go func() {
			for n := range 2 {
				assert.NoError(t, a.Notify("n", n))
				sent.Add(1)
			}
		}()
		synctest.Wait()
		assert.EqualValues(t, 1, sent.Load())
		assert.Equal(t, []int{0, 1}, []int{<-taken, <-taken})
	})
}

func TestACancelledCallStillGetsItsAnswer(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		began := make(chan context.CancelFunc, 1)
		a, _ := connect(t, Config{}, serving(func(ctx context.Context, giveUp bool) (string, error) {
			(<-began)()
			if <-ctx.Done(); giveUp {
				return "", ctx.Err()
			}
			return "so far", nil
		}))
		call := func(giveUp bool) (got string, err error) {
			ctx, cancel := context.WithCancel(t.Context())
			began <- cancel
			err = a.Call(ctx, "do", giveUp, &got)
			return got, err
		}
		got, err := call(false)
		require.NoError(t, err)
		assert.Equal(t, "so far", got)
		_, err = call(true)
		assert.ErrorIs(t, err, context.Canceled)
	})
}

func TestErrorsLeaveTheConnectionUsable(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		refusal := fault.New(fault.Forbidden, "no_grant", "not for you")
		config := serving(func(_ context.Context, what string) (string, error) {
			switch what {
			case "fault":
				return "", fmt.Errorf("wrapped: %w", refusal)
			case "plain":
				return "", errors.New("it broke")
			case "panic":
				panic("on purpose")
			}
			return what + what, nil
		})
		config.MaxFrame = 200
		a, _ := connect(t, config, config)
		call := func(params any) error { return a.Call(t.Context(), "do", params, nil) }
		assert.Equal(t, refusal, fault.From(call("fault")))
		assert.Equal(t, errors.New("it broke"), call("plain"))
		assert.ErrorContains(t, call("panic"), "on purpose")
		assert.Equal(t, "invalid_params", fault.From(call(1)).Code)
		assert.Equal(t, "unknown_method", fault.From(a.Call(t.Context(), "other", nil, nil)).Code)
		assert.ErrorIs(t, call(strings.Repeat("x", 200)), ErrTooLarge, "the call")
		assert.ErrorIs(t, call(strings.Repeat("x", 100)), ErrTooLarge, "its answer")
		assert.NoError(t, call("fine"))
	})
}

func TestCloseWaitsForHandlersAndFailsCalls(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		release, failed := make(chan struct{}), make(chan error)
		a, b := connect(t, Config{}, serving(func(ctx context.Context, _ any) (any, error) {
			<-ctx.Done()
			<-release
			return nil, nil
		}))
		go func() { failed <- a.Call(t.Context(), "do", nil, nil) }()
		synctest.Wait()
		var closed atomic.Bool
		go func() {
			b.Close()
			closed.Store(true)
		}()
		assert.ErrorIs(t, <-failed, ErrClosed)
		assert.ErrorIs(t, a.Notify("n", nil), ErrClosed)
		synctest.Wait()
		assert.False(t, closed.Load())
		close(release)
		synctest.Wait()
		assert.True(t, closed.Load())
	})
}

func TestAPeerThatBreaksTheProtocolIsCutOff(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		call := func(id uint64) frame { return frame{kind: kindCall, id: id, method: "do"} }
		for want, frames := range map[string][]frame{
			"second hello":       {{kind: kindHello}},
			"which is not open":  {{kind: kindResult, id: 7}},
			"two calls numbered": {call(1), call(1)},
			"more than 2 calls":  {call(1), call(2), call(3)},
			"no frame of kind 9": {{kind: 9}},
			"over the limit":     {{kind: kindNote, method: strings.Repeat("m", 200)}},
		} {
			config := serving(func(ctx context.Context, _ any) (any, error) { return <-ctx.Done(), nil })
			config.MaxCalls, config.MaxFrame = 2, 100
			a, b := connect(t, Config{}, config)
			a.peer.MaxFrame = DefaultMaxFrame
			for _, f := range frames {
				require.NoError(t, a.send(f, nil))
			}
			<-a.Done()
			assert.ErrorContains(t, b.Err(), want)
		}
	})
}

func TestTheHandshakeNamesWhatIsWrong(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		greeting := func(h hello) []byte {
			data, err := encode(frame{kind: kindHello}, h, maxHelloBytes)
			require.NoError(t, err)
			return data
		}
		for want, data := range map[string][]byte{
			"frames by version 2":           greeting(hello{Version: 2}),
			`speaks "old", and this end ""`: greeting(hello{Version: Version, Protocol: "old"}),
			"limits allow nothing":          greeting(hello{Version: Version}),
			"did not begin with a hello":    []byte(sample),
			"over the limit":                []byte("Usage: something else\n"),
		} {
			one, other := net.Pipe()
			go func() {
				_, _ = readFrame(other, maxHelloBytes)
				_, _ = other.Write(data)
			}()
			_, err := Open(t.Context(), one, Config{})
			assert.ErrorContains(t, err, want)
		}
		silent, _ := net.Pipe()
		ctx, cancel := context.WithTimeout(t.Context(), 1)
		defer cancel()
		_, err := Open(ctx, silent, Config{})
		assert.ErrorIs(t, err, context.DeadlineExceeded)
	})
}
