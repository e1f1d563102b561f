package workflow

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/workflows"
	"github.com/elowend/elowen/plugins/sdk"
)

// The limits of workflows. What exceeds one is refused, never cut.
const (
	MaxNodes      = 128
	MaxTaskRunes  = 16_000
	MaxIDRunes    = 64
	MaxTitleRunes = 120
	// MaxRunning counts the workflows of one conversation.
	MaxRunning = 16
)

// checkGraph checks nodes that are added to a graph, which may be empty.
func checkGraph(existing []workflows.Node, added []sdk.Node) error {
	if total := len(existing) + len(added); len(added) == 0 {
		return refuse("there are no nodes")
	} else if total > MaxNodes {
		return refuse("that makes %d nodes, and the limit is %d", total, MaxNodes)
	}
	deps := map[string][]string{}
	for _, node := range existing {
		deps[node.ID] = nil // it is known to be in no cycle
	}
	for i, node := range added {
		if err := checkNode(i, node); err != nil {
			return err
		}
		if _, taken := deps[node.ID]; taken {
			return refuse("the node id %q is used twice", node.ID)
		}
		deps[node.ID] = node.Deps
	}
	for _, node := range added {
		for _, dep := range node.Deps {
			if _, exists := deps[dep]; !exists {
				return refuse("node %q depends on %q, which does not exist", node.ID, dep)
			}
		}
	}
	acyclic := map[string]bool{}
	for _, node := range added {
		if cycle := findCycle(deps, acyclic, []string{node.ID}); cycle != nil {
			return refuse("the nodes depend on each other in a cycle: %s", strings.Join(cycle, " → "))
		}
	}
	return nil
}

func checkNode(index int, node sdk.Node) error {
	switch length := utf8.RuneCountInString(node.Text); {
	case strings.TrimSpace(node.ID) == "":
		return refuse("node %d has no id", index+1)
	case utf8.RuneCountInString(node.ID) > MaxIDRunes || strings.ContainsFunc(node.ID, unicode.IsControl):
		return refuse("the id of node %d, %.70q, must be one line of at most %d characters", index+1, node.ID, MaxIDRunes)
	case length > MaxTaskRunes:
		return refuse("the task of node %q has %d characters, and the limit is %d", node.ID, length, MaxTaskRunes)
	}
	return nil
}

// distinct drops repeats, each of which would be handed over again.
func distinct(deps []string) (once []string) {
	for _, dep := range deps {
		if !slices.Contains(once, dep) {
			once = append(once, dep)
		}
	}
	return once
}

// findCycle follows dependencies from the end of path.
func findCycle(deps map[string][]string, acyclic map[string]bool, path []string) []string {
	last := path[len(path)-1]
	if first := slices.Index(path, last); first < len(path)-1 {
		return path[first:]
	}
	if acyclic[last] {
		return nil
	}
	for _, dep := range deps[last] {
		if cycle := findCycle(deps, acyclic, append(path, dep)); cycle != nil {
			return cycle
		}
	}
	acyclic[last] = true
	return nil
}

func refuse(format string, args ...any) error {
	return fault.New(fault.Invalid, "invalid_workflow", format, args...)
}
