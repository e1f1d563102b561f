package executor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const maxIgnoreFile = 1 << 20

// ignoreRule is one line of a .gitignore file.
type ignoreRule struct {
	base     string // the file's directory, with a final slash
	pattern  string
	anchored bool // it matches the path below base, and not only the name
	dirsOnly bool
	negated  bool
}

// ignoreRules are in order of rising precedence.
type ignoreRules []ignoreRule

func (rules ignoreRules) ignores(location string, isDir bool) bool {
	name := filepath.Base(location)
	for _, rule := range slices.Backward(rules) {
		subject := name
		if rule.anchored {
			subject = strings.TrimPrefix(location, rule.base)
		}
		if (isDir || !rule.dirsOnly) && doublestar.MatchUnvalidated(rule.pattern, subject) {
			return !rule.negated
		}
	}
	return false
}

// entering returns the rules that hold inside dir. A repository starts afresh.
func (rules ignoreRules) entering(dir string) ignoreRules {
	if isRepository(dir) {
		rules = ignoreRules{}.extended(dir, ".git/info/exclude")
	}
	return rules.extended(dir, ".gitignore")
}

func (rules ignoreRules) extended(dir, file string) ignoreRules {
	data, err := readWhole(filepath.Join(dir, file), maxIgnoreFile)
	if err != nil {
		return rules
	}
	rules = slices.Clip(rules) // sibling directories share what came before
	base := strings.TrimSuffix(dir, "/") + "/"
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\uFEFF")) {
		if rule, ok := parseIgnoreRule(base, strings.TrimRight(line, "\r\n")); ok {
			rules = append(rules, rule)
		}
	}
	return rules
}

func parseIgnoreRule(base, line string) (ignoreRule, bool) {
	for strings.HasSuffix(line, " ") && !strings.HasSuffix(line, `\ `) {
		line = line[:len(line)-1]
	}
	if line == "" || line[0] == '#' {
		return ignoreRule{}, false
	}
	rule := ignoreRule{base: base}
	line, rule.negated = strings.CutPrefix(line, "!")
	line, rule.dirsOnly = strings.CutSuffix(line, "/")
	rule.anchored = strings.Contains(line, "/")
	if strings.HasSuffix(line, "/**") {
		line += "/*" // to git it means what is inside, and not the directory too
	}
	// Git has no {a,b}.
	rule.pattern = strings.ReplaceAll(strings.ReplaceAll(strings.TrimPrefix(line, "/"), "{", `\{`), "}", `\}`)
	return rule, doublestar.ValidatePattern(rule.pattern)
}

func isRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// rulesAbove returns the rules that dir inherits from the directories around it,
// as far as the scope reaches.
func (h *Host) rulesAbove(dir string) ignoreRules {
	parent := filepath.Dir(dir)
	if parent == dir || isRepository(dir) || h.check(parent) != nil {
		return nil
	}
	rules := h.rulesAbove(parent).entering(parent)
	if rules.ignores(dir, true) {
		return nil // whoever names an ignored directory wants to look inside
	}
	return rules
}
