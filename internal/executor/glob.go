package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/elowend/elowen/plugins/sdk"
)

const (
	maxGlobLength = 1000
	// maxGlobGroups bounds matching, which tries every choice of alternatives.
	maxGlobGroups = 8
)

type datedFile struct {
	location string
	modified time.Time
}

// Glob implements [sdk.Executor].
func (h *Host) Glob(ctx context.Context, query sdk.GlobQuery) (sdk.GlobResult, error) {
	if err := checkGlob(query.Pattern); err != nil {
		return sdk.GlobResult{}, err
	}
	start, pattern := doublestar.SplitPattern(query.Pattern)
	literal := start != "."
	if !filepath.IsAbs(start) && !strings.HasPrefix(query.Pattern, "~/") {
		start = cmp.Or(query.Path, ".") + "/" + start
	}
	dir, err := h.readable(start)
	if err != nil {
		return sdk.GlobResult{}, err
	}
	newest, total, err := h.findNewest(ctx, dir, pattern, max(0, query.Limit))
	// A pattern that names an absent directory just matches nothing.
	if err != nil && (!literal || !errors.Is(err, fs.ErrNotExist)) {
		return sdk.GlobResult{}, pathError(filepath.Clean(start), err)
	}
	result, shorten := sdk.GlobResult{Total: total}, h.shortener()
	for _, file := range newest {
		result.Paths = append(result.Paths, shorten(file.location))
	}
	return result, nil
}

func (h *Host) findNewest(ctx context.Context, dir, pattern string, limit int) (newest []datedFile, total int, err error) {
	trim := func() {
		slices.SortStableFunc(newest, func(a, b datedFile) int { return b.modified.Compare(a.modified) })
		newest = newest[:min(limit, len(newest))]
	}
	w := walker{host: h, visit: func(location, relative string, entry fs.DirEntry) bool {
		if !doublestar.MatchUnvalidated(pattern, relative) {
			return true
		}
		if info, err := entry.Info(); err == nil {
			total++
			if newest = append(newest, datedFile{location, info.ModTime()}); len(newest)/2 > limit {
				trim()
			}
		}
		return true
	}}
	if !strings.Contains(pattern, "**") {
		w.maxDepth = strings.Count(pattern, "/") + 1
	}
	err = w.walk(ctx, dir)
	trim()
	return newest, total, err
}

func checkGlob(pattern string) error {
	switch {
	case len(pattern) > maxGlobLength || strings.Count(pattern, "{") > maxGlobGroups:
		return fmt.Errorf("a glob may have at most %d bytes and %d {a,b} groups", maxGlobLength, maxGlobGroups)
	case !doublestar.ValidatePattern(pattern):
		return fmt.Errorf("%q is not a valid glob: close each [ and {, or escape it with a backslash", pattern)
	}
	return nil
}
