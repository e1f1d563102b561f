package main

import (
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// options picks the scenarios and their sizes.
type options struct {
	binary     string
	scenarios  []scenario
	statements bool
	settle     time.Duration

	steps, rounds, sends, restarts, nodes int
	conversations, streams, turns, kept   int
	memories, stored                      int
}

func parseOptions(args []string, usage io.Writer) (o options, err error) {
	flags := flag.NewFlagSet("elowen-bench", flag.ContinueOnError)
	flags.SetOutput(usage)
	only := flags.String("only", strings.Join(scenarioNames(), ","), "the scenarios to run")
	flags.StringVar(&o.binary, "binary", "bin/elowen", "the program to measure")
	flags.BoolVar(&o.statements, "statements", false, "list each scenario's costliest SQL statements")
	flags.DurationVar(&o.settle, "settle", 10*time.Second, "memory: how long the daemon is left idle")
	sizes := []struct {
		value    *int
		name     string
		standard int
		usage    string
	}{
		{&o.steps, "steps", 500, "step, storage: steps in a conversation"},
		{&o.rounds, "rounds", 7, "step, workflow: runs of each kind"},
		{&o.sends, "sends", 200, "send: conversations"},
		{&o.conversations, "conversations", 50, "cpu: conversations at once"},
		{&o.restarts, "restarts", 7, "restart: restarts of each kind"},
		{&o.streams, "streams", 2000, "streams: conversations at once"},
		{&o.nodes, "nodes", 128, "workflow: nodes"},
		{&o.turns, "turns", 1000, "recovery: unfinished turns"},
		{&o.memories, "memories", 10_000, "recall: memories"},
		{&o.kept, "kept", 100, "storage: conversations"},
		{&o.stored, "stored", 10_000, "history: conversations of 100 entries"},
	}
	for _, size := range sizes {
		flags.IntVar(size.value, size.name, size.standard, size.usage)
	}
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	if flags.NArg() > 0 {
		return o, fmt.Errorf("unexpected argument %q: pick scenarios with -only", flags.Arg(0))
	}
	for _, size := range sizes {
		if *size.value < 1 {
			return o, fmt.Errorf("-%s must be at least 1, not %d", size.name, *size.value)
		}
	}
	for name := range strings.SplitSeq(*only, ",") {
		i := slices.Index(scenarioNames(), strings.TrimSpace(name))
		if i < 0 {
			return o, fmt.Errorf("there is no scenario %q: choose from %s", name, strings.Join(scenarioNames(), ", "))
		}
		o.scenarios = append(o.scenarios, allScenarios()[i])
	}
	return o, nil
}
