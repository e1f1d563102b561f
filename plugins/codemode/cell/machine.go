package cell

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"github.com/elowend/elowen/plugins/sdk"
)

const (
	maxCallDepth = 2000
	maxSleep     = 10 * time.Minute
	// maxBatchBytes bounds the arguments of the calls that are made together.
	maxBatchBytes = 32 << 20
)

//go:embed prelude.js
var prelude string

// machine is the interpreter and its event loop.
type machine struct {
	*process
	vm      *goja.Runtime
	printed int

	calls      []sdk.NestedCall
	settle     []func(sdk.NestedResult) error
	batchBytes int
	timers     []timer
}

type timer struct {
	due  time.Time
	fire func(any) error
}

func newMachine(p *process) *machine {
	vm := goja.New()
	vm.SetMaxCallStackSize(maxCallDepth)
	vm.SetParserOptions(parser.WithDisableSourceMaps) // a comment could otherwise name a file to read
	return &machine{process: p, vm: vm}
}

// run goes on until the script's own promise has settled, and its calls are answered.
func (m *machine) run(source string) error {
	var setUp func(print, call, sleep any) (func(goja.Value) error, error)
	value, err := m.vm.RunScript("prelude", prelude)
	if err == nil {
		err = m.vm.ExportTo(value, &setUp)
	}
	if err != nil {
		return err
	}
	log, err := setUp(m.print, m.call, m.sleep)
	if err != nil {
		return err
	}
	if value, err = m.vm.RunScript("script", "(async () => {"+source+"\n})()"); err != nil {
		return explain(err)
	}
	promise, isPromise := value.Export().(*goja.Promise)
	if !isPromise {
		return errors.New("its braces do not match")
	}
	for promise.State() == goja.PromiseStatePending || (promise.State() == goja.PromiseStateFulfilled && len(m.calls) > 0) {
		if err := m.advance(); err != nil {
			return explain(err)
		}
	}
	switch result := promise.Result(); {
	case promise.State() == goja.PromiseStateRejected:
		return errors.New(m.describe(result))
	case goja.IsUndefined(result):
		return nil
	default:
		return log(result)
	}
}

func explain(err error) error {
	if _, overflow := errors.AsType[*goja.StackOverflowError](err); overflow {
		return fmt.Errorf("its calls nest more than %d deep", maxCallDepth)
	}
	return err
}

// describe has an error's place in the script, if it is an error.
func (m *machine) describe(thrown goja.Value) (text string) {
	text = "it threw something that cannot be shown"
	_ = m.vm.Try(func() {
		if text = thrown.String(); !goja.IsUndefined(thrown) && !goja.IsNull(thrown) {
			if stack := thrown.ToObject(m.vm).Get("stack"); stack != nil && !goja.IsUndefined(stack) {
				text = stack.String()
			}
		}
	})
	return text
}

// advance waits for the next thing that lets the script go on.
func (m *machine) advance() error {
	if len(m.calls) == 0 {
		if len(m.timers) == 0 {
			return errors.New("it awaits a promise that nothing will settle")
		}
		slices.SortStableFunc(m.timers, func(a, b timer) int { return a.due.Compare(b.due) })
		first := m.timers[0]
		m.timers = m.timers[1:]
		m.wait(func() { time.Sleep(time.Until(first.due)) })
		return first.fire(goja.Undefined())
	}
	calls, settle := m.calls, m.settle
	m.calls, m.settle, m.batchBytes = nil, nil, 0
	var results []sdk.NestedResult
	m.wait(func() {
		m.tell(News{Calls: calls})
		results = <-m.results
	})
	for i, result := range results {
		if err := settle[i](result); err != nil {
			return err
		}
	}
	return nil
}

func (m *machine) print(text string) {
	if m.printed += len(text); m.printed > MaxOutputBytes {
		m.end(errors.New("it was stopped at its limit of 1 MiB of output"))
	}
	m.tell(News{Output: text})
}

func (m *machine) call(tool, arguments string) (*goja.Promise, error) {
	switch m.batchBytes += len(tool) + len(arguments); {
	case !json.Valid([]byte(arguments)):
		return nil, errors.New("a tool takes an object of arguments")
	case len(m.calls) >= sdk.MaxNestedCalls || m.batchBytes > maxBatchBytes:
		m.end(fmt.Errorf("it was stopped: at most %d calls, with 32 MiB of arguments, are made together", sdk.MaxNestedCalls))
	}
	promise, resolve, reject := m.vm.NewPromise()
	m.calls = append(m.calls, sdk.NestedCall{Tool: tool, Arguments: json.RawMessage(arguments)})
	m.settle = append(m.settle, func(result sdk.NestedResult) error {
		if result.IsError {
			return reject(m.vm.NewGoError(fmt.Errorf("%s: %s", tool, result.Text)))
		}
		return resolve(result.Text)
	})
	return promise, nil
}

func (m *machine) sleep(millis int64) *goja.Promise {
	promise, resolve, _ := m.vm.NewPromise()
	pause := time.Duration(min(max(millis, 0), maxSleep.Milliseconds())) * time.Millisecond
	m.timers = append(m.timers, timer{time.Now().Add(pause), resolve})
	return promise
}
