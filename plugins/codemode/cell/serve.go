package cell

import (
	"encoding/json"
	"fmt"
	"io"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"syscall"
	"time"

	"github.com/elowend/elowen/plugins/sdk"
)

const watchEvery = 5 * time.Millisecond

// process is the inside of a cell.
type process struct {
	writing sync.Mutex
	out     *json.Encoder
	results chan []sdk.NestedResult
	// computing is held while the script waits, which keeps the watch asleep too.
	computing sync.Mutex
	waited    time.Duration
}

// serve ends the process, and so all that it starts.
func serve(in io.Reader, out io.Writer) {
	p := &process{out: json.NewEncoder(out), results: make(chan []sdk.NestedResult)}
	lines := json.NewDecoder(in)
	var script Script
	if err := lines.Decode(&script); err != nil {
		p.end(err)
	}
	go func() {
		for {
			var results []sdk.NestedResult
			if err := lines.Decode(&results); err != nil { // the daemon is gone
				p.end(err)
			}
			p.results <- results
		}
	}()
	go p.watch(script)
	p.end(newMachine(p).run(script.Source))
}

func (p *process) tell(news News) {
	p.writing.Lock()
	defer p.writing.Unlock()
	if err := p.out.Encode(news); err != nil || news.Ended {
		syscall.Exit(0)
	}
}

func (p *process) end(failure error) {
	news := News{Ended: true}
	if failure != nil {
		news.Failure = fmt.Sprintf("%.2000s", failure)
	}
	p.tell(news)
}

// watch holds the limits from outside the interpreter, which cannot be interrupted
// inside a regular expression or one large allocation.
func (p *process) watch(limits Script) {
	debug.SetMemoryLimit(int64(limits.MemoryBytes / 2)) // so that garbage is not what counts
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for began := time.Now(); ; {
		time.Sleep(watchEvery)
		p.computing.Lock()
		computed := time.Since(began) - p.waited
		p.computing.Unlock()
		if metrics.Read(heap); heap[0].Value.Uint64() > limits.MemoryBytes {
			p.end(fmt.Errorf("it was stopped at its limit of %d MiB of memory", limits.MemoryBytes>>20))
		} else if computed.Seconds() > limits.Seconds {
			p.end(fmt.Errorf("it was stopped at its limit of %g s of computing", limits.Seconds))
		}
	}
}

// wait does not count against the time limit.
func (p *process) wait(until func()) {
	p.computing.Lock()
	defer p.computing.Unlock()
	began := time.Now()
	until()
	p.waited += time.Since(began)
}
