package executor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/elowend/elowen/plugins/sdk"
	"github.com/elowend/elowen/plugins/sdk/textfile"
)

const (
	maxSearchedFile = 64 << 20
	// maxMultilineFile is lower because that match cannot be interrupted.
	maxMultilineFile = 2 << 20
	// batchBytes of file names fit on any system's command line.
	batchBytes = 96 << 10
)

var errBinary = errors.New("is a binary file")

// search is one run of Grep. The walk, the guard and the matching are always its
// own; ripgrep only rules files out, so it cannot change a result.
type search struct {
	host    *Host
	query   sdk.GrepQuery
	matcher *matcher
	shorten func(string) string

	batch     []string
	batchSize int
	seen      int
	result    sdk.GrepResult
}

// Grep implements [sdk.Executor].
func (h *Host) Grep(ctx context.Context, query sdk.GrepQuery) (sdk.GrepResult, error) {
	matcher, err := newMatcher(query)
	if err != nil {
		return sdk.GrepResult{}, err
	}
	if err := checkGlob(query.Glob); err != nil {
		return sdk.GrepResult{}, err
	}
	location, err := h.readable(query.Path)
	if err != nil {
		return sdk.GrepResult{}, err
	}
	s := &search{host: h, query: query, matcher: matcher, shorten: h.shortener()}
	if info, statErr := os.Lstat(location); statErr == nil && info.IsDir() {
		err = s.directory(ctx, location)
	} else {
		err = s.file(ctx, location)
	}
	if err != nil {
		return sdk.GrepResult{}, pathError(query.Path, err)
	}
	return s.result, nil
}

func (s *search) directory(ctx context.Context, dir string) error {
	w := walker{host: s.host, visit: func(location, relative string, entry fs.DirEntry) bool {
		if !entry.Type().IsRegular() || !selects(s.query.Glob, relative, entry.Name()) {
			return true
		}
		s.batch = append(s.batch, location)
		if s.batchSize += len(location) + 9; s.batchSize >= batchBytes {
			s.flush(ctx)
		}
		return !s.result.More
	}}
	if err := w.walk(ctx, dir); err != nil {
		return err
	}
	s.flush(ctx)
	return ctx.Err()
}

func selects(glob, relative, name string) bool {
	if glob == "" {
		return true
	}
	glob, negated := strings.CutPrefix(glob, "!")
	if strings.Contains(glob, "/") {
		name = relative
	}
	return doublestar.MatchUnvalidated(strings.TrimPrefix(glob, "./"), name) != negated
}

func (s *search) flush(ctx context.Context) {
	for _, location := range s.host.candidates(ctx, s.batch, s.matcher.literals) {
		if s.result.More || ctx.Err() != nil {
			break
		}
		if err := s.file(ctx, location); err != nil && !errors.Is(err, errBinary) {
			s.result.Skipped++
		}
	}
	s.batch, s.batchSize = s.batch[:0], 0
}

func (s *search) file(ctx context.Context, location string) error {
	limit := int64(maxSearchedFile)
	if s.query.Multiline {
		limit = maxMultilineFile
	}
	data, err := readWhole(location, limit)
	if err != nil {
		return err
	}
	encoding, isText := textfile.Detect(data)
	// ripgrep cannot see into UTF-16 that has no byte order mark.
	if !isText || encoding.IsUTF16() && encoding.BOM == 0 {
		return errBinary
	}
	text := textfile.Normalize(encoding.Decode(data[encoding.BOM:]))
	matching := s.matcher.lines(ctx, text, s.query.Mode == sdk.GrepFiles)
	switch path := s.shorten(location); {
	case len(matching) == 0:
	case s.query.Mode == sdk.GrepContent:
		s.addLines(ctx, path, text, matching)
	case s.query.Mode == sdk.GrepCount:
		s.add(sdk.GrepHit{Path: path, Count: len(matching)})
	default:
		s.add(sdk.GrepHit{Path: path})
	}
	return ctx.Err()
}

func (s *search) addLines(ctx context.Context, path, text string, matching []int) {
	number, next := 0, 0 // next indexes the first match that is not behind
	for line := range strings.Lines(text) {
		number++
		if next < len(matching) && matching[next] < number {
			next++
		}
		before := next < len(matching) && matching[next]-number <= s.query.Context
		after := next > 0 && number-matching[next-1] <= s.query.Context
		if before || after {
			isMatch := next < len(matching) && matching[next] == number
			s.add(sdk.GrepHit{Path: path, Line: number, Text: s.matcher.excerpt(ctx, line), Context: !isMatch})
		}
		if s.result.More {
			return
		}
	}
}

func (s *search) add(hit sdk.GrepHit) {
	s.seen++
	switch {
	case s.seen <= s.query.Offset:
	case len(s.result.Hits) < s.query.Limit:
		s.result.Hits = append(s.result.Hits, hit)
	default:
		s.result.More = true
	}
}
