package executor

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"regexp/syntax"
	"slices"
	"strings"
)

// minRipgrepFiles is the fewest files for which starting a process pays.
const minRipgrepFiles = 32

// candidates returns the files that may hold one of the literals, in the order
// given. Without a working ripgrep that is all of them.
func (h *Host) candidates(ctx context.Context, files, literals []string) []string {
	if len(files) < minRipgrepFiles || literals == nil {
		return files
	}
	arguments := []string{"--no-config", "--files-with-matches", "--null", "--text", "--fixed-strings", "--ignore-case"}
	for _, literal := range literals {
		arguments = append(arguments, "--regexp", literal)
	}
	cmd := exec.CommandContext(ctx, h.ripgrep, slices.Concat(arguments, []string{"--"}, files)...)
	cmd.Env = commandEnvironment(os.Environ(), "")
	output, err := cmd.Output()
	const nothingFound = 1
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != nothingFound) {
		return files
	}
	found := map[string]bool{}
	for name := range strings.SplitSeq(string(output), "\x00") {
		found[name] = true
	}
	return slices.DeleteFunc(files, func(name string) bool { return !found[name] })
}

// requiredLiterals returns strings of which every match holds at least one, or
// nil if it knows none. They are printable ASCII, on which the two dialects of
// regular expression and all supported encodings agree.
func requiredLiterals(tree *syntax.Regexp) []string {
	switch tree.Op {
	case syntax.OpLiteral:
		runs := strings.FieldsFunc(string(tree.Rune), func(r rune) bool { return r < ' ' || r > '~' })
		if len(runs) == 0 {
			return nil
		}
		return []string{slices.MaxFunc(runs, byLength)}
	case syntax.OpCapture, syntax.OpPlus:
		return requiredLiterals(tree.Sub[0])
	case syntax.OpConcat:
		var best []string
		for _, part := range tree.Sub {
			if literals := requiredLiterals(part); shortest(literals) > shortest(best) {
				best = literals
			}
		}
		return best
	case syntax.OpAlternate:
		var all []string
		for _, branch := range tree.Sub {
			literals := requiredLiterals(branch)
			if literals == nil {
				return nil
			}
			all = append(all, literals...)
		}
		return all
	default:
		return nil
	}
}

func shortest(literals []string) int {
	if len(literals) == 0 {
		return 0
	}
	return len(slices.MinFunc(literals, byLength))
}

func byLength(a, b string) int { return len(a) - len(b) }
