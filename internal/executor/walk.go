package executor

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// walker visits the files below a directory in order of name. It passes over
// .git, ignored and denied files, and does not follow symlinks.
type walker struct {
	host *Host
	// maxDepth, unless it is zero, is the most parts that a relative path has.
	maxDepth int
	// visit ends the walk by returning false.
	visit func(location, relative string, entry fs.DirEntry) bool

	inOutput bool
}

// walk starts at a checked location. Directories below it that cannot be read
// are passed over.
func (w *walker) walk(ctx context.Context, dir string) error {
	entries, err := readDirectory(dir)
	if err != nil {
		return err
	}
	w.inOutput = w.host.isOutput(dir)
	w.descend(ctx, dir, "", entries, w.host.rulesAbove(dir))
	return ctx.Err()
}

func (w *walker) descend(ctx context.Context, dir, prefix string, entries []fs.DirEntry, rules ignoreRules) bool {
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), ".git") }) {
		rules = rules.entering(dir)
	}
	for _, entry := range entries {
		location, relative := filepath.Join(dir, entry.Name()), prefix+entry.Name()
		switch {
		case ctx.Err() != nil:
			return false
		case entry.Name() == ".git", rules.ignores(location, entry.IsDir()), !w.inOutput && w.host.isDenied(location):
		case !entry.IsDir():
			if !w.visit(location, relative, entry) {
				return false
			}
		case w.maxDepth == 0 || strings.Count(relative, "/")+1 < w.maxDepth:
			children, _ := readDirectory(location)
			if !w.descend(ctx, location, relative+"/", children, rules) {
				return false
			}
		}
	}
	return true
}

func readDirectory(location string) ([]fs.DirEntry, error) {
	dir, err := openExact(location, os.O_RDONLY|directoryFlag)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	entries, err := dir.ReadDir(-1)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

// shortener returns a function that writes locations below the working directory
// relative to it.
func (h *Host) shortener() func(location string) string {
	workDir, err := h.locate(".")
	return func(location string) string {
		relative, below := strings.CutPrefix(location, workDir+"/")
		if err != nil || !below || strings.HasPrefix(relative, "~") {
			return location
		}
		return relative
	}
}
