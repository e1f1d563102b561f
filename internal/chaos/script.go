// Package chaos is the work and the checker of a fault run: a model that keeps
// every mechanism busy, people who use it, and the six rules that must hold
// afterwards. The checker reads tables and files, and shares no logic with the
// engines that wrote them.
package chaos

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/elowend/elowen/internal/testkit/scripted"
)

// MarksFile is in the workspace, and gets a line from every command that runs.
const MarksFile = "marks.txt"

// A job is known by its name alone, which with the seed decides its steps. The
// third step of "a" is "a_3", and so is the job of a child that it starts.
const (
	jobOpening = "<job "
	separator  = "_"
	// guardedProgram is in the commands that need approval.
	guardedProgram = "tee"
)

func task(job string) string     { return jobOpening + job + ">" }
func finished(job string) string { return "Finished " + job + "." }

// Model works through the jobs in a request. It keeps nothing between requests
// but a count of them, and the failures that it has been told to make.
type Model struct {
	Seed uint64

	requests, failures atomic.Int64
}

// FailNext makes so many replies break off in mid-stream.
func (m *Model) FailNext(replies int) { m.failures.Store(int64(replies)) }

// Failing reports whether some of those replies are still to come.
func (m *Model) Failing() bool { return m.failures.Load() > 0 }

// Requests counts what the model has been asked.
func (m *Model) Requests() int64 { return m.requests.Load() }

// Reply is a [scripted.Script].
func (m *Model) Reply(request scripted.Request) scripted.Response {
	reply := m.next(request)
	// A reply takes a while, so that faults also land inside one.
	reply.More, reply.Pace = []string{" ", "\n"}, time.Duration(1+m.requests.Add(1)%25)*time.Millisecond
	switch left := m.failures.Add(-1); {
	case left >= 0 && left%2 == 0:
		reply.Cut = true
	case left >= 0:
		reply.Status, reply.Message, reply.MidStream = http.StatusServiceUnavailable, "The service is overloaded.", true
	}
	return reply
}

// next takes the first step that the history has no call for, or else reports
// the jobs as finished. No step is tried twice, whatever its result was.
func (m *Model) next(request scripted.Request) scripted.Response {
	if len(request.Tools) == 0 {
		return scripted.Text("A title")
	}
	jobs, calls := readHistory(request.Messages)
	report := "Nothing is left to do."
	for _, job := range jobs {
		for _, step := range m.steps(job) {
			if !calls[step.Calls[0].ID] {
				return step
			}
		}
		report += " " + finished(job)
	}
	return scripted.Text(report)
}

func readHistory(messages []scripted.Message) (openJobs []string, calls map[string]bool) {
	calls = map[string]bool{}
	for _, message := range messages {
		if message.Role == scripted.RoleAssistant {
			for _, call := range message.Calls {
				calls[call.ID] = true
			}
			openJobs = slices.DeleteFunc(openJobs, func(job string) bool { return strings.Contains(message.Text, finished(job)) })
			continue
		}
		for _, rest := range strings.Split(message.Text, jobOpening)[1:] {
			job, _, _ := strings.Cut(rest, ">")
			if strings.Contains(job, separator) {
				openJobs = nil // a fork leaves its parent's jobs alone
			}
			openJobs = append(openJobs, job)
		}
	}
	return openJobs, calls
}

// dice gives the same throws for the same seed and name.
func dice(seed uint64, name string) *rand.Rand {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name)) // a hash never fails
	return rand.New(rand.NewPCG(seed, hash.Sum64()))
}

// steps are a job's replies, each with one call whose id is the step's name.
func (m *Model) steps(job string) []scripted.Response {
	throw, depth := dice(m.Seed, job), strings.Count(job, separator)
	steps := make([]scripted.Response, 1+throw.IntN(3))
	for i := range steps {
		name := fmt.Sprint(job, separator, i+1)
		steps[i] = step(throw, name, depth)
		steps[i].Text, steps[i].Calls[0].ID = "Next is "+name, name
	}
	return steps
}

func step(throw *rand.Rand, name string, depth int) scripted.Response {
	background := throw.IntN(2) == 0
	switch kind := throw.IntN(10); {
	case kind < 1:
		return scripted.Call("Glob", map[string]any{"pattern": MarksFile})
	case kind < 4 && depth < 2:
		fork := depth == 0 && throw.IntN(4) == 0
		return scripted.Call("Delegate", map[string]any{"name": name, "task": task(name), "background": background, "fork": fork})
	case kind < 6 && depth == 0, kind < 5 && depth == 1:
		return scripted.Call("WorkflowStart", map[string]any{"title": name, "nodes": nodes(throw, name), "background": background})
	}
	write := ">>"
	if throw.IntN(4) == 0 {
		write = "| " + guardedProgram + " -a"
	}
	// A fault can land before the mark is made, and between that and the result.
	command := fmt.Sprintf("sleep 0.0%d; echo %s %s %s; sleep 0.0%d", throw.IntN(4), name, write, MarksFile, throw.IntN(4))
	return scripted.Call("Bash", map[string]any{"command": command})
}

func nodes(throw *rand.Rand, workflow string) []map[string]any {
	graph := make([]map[string]any, 2+throw.IntN(3))
	for i := range graph {
		id, deps := fmt.Sprint(workflow, "n", i+1), []any{}
		for _, earlier := range graph[:i] {
			if throw.IntN(2) == 0 {
				deps = append(deps, earlier["id"])
			}
		}
		graph[i] = map[string]any{"id": id, "task": task(id), "deps": deps, "approval": throw.IntN(6) == 0}
	}
	return graph
}
