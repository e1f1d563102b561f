package project

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/plugins/sdk"
)

const (
	// maxRanked is how many of the newest matching files are ranked.
	maxRanked = 5000
	// walkTime bounds a search, which someone who is typing waits for.
	walkTime = 2 * time.Second
)

// File is a path below a working directory.
type File struct {
	Path  string
	IsDir bool
}

// FindFiles returns the paths below a conversation's directory that hold a text
// of up to 100 characters, in any letter case, the likeliest first.
func (s *Service) FindFiles(ctx context.Context, account accounts.Account, c conversations.Conversation, text string, limit int) ([]File, error) {
	target, err := s.TargetFor(ctx, account, c)
	if err != nil {
		return nil, err
	} else if err := target.Refusal(ctx); err != nil {
		return nil, err
	}
	text = strings.ToLower(strings.TrimPrefix(text, "./"))
	paths, err := pathsLike(ctx, target.Executor, text)
	if err != nil {
		return nil, fault.New(fault.Conflict, "invalid_directory", "cannot look through %q: %v", c.WorkDir, err)
	}
	found := map[File]bool{}
	for _, name := range paths {
		for file := (File{Path: name}); file.Path != path.Dir(file.Path); file = (File{path.Dir(file.Path), true}) {
			if strings.Contains(strings.ToLower(file.Path), text) {
				found[file] = true
			}
		}
	}
	ranked := slices.SortedFunc(maps.Keys(found), func(a, b File) int {
		return cmp.Or(a.distance(text)-b.distance(text), strings.Count(a.Path, "/")-strings.Count(b.Path, "/"), cmp.Compare(a.Path, b.Path))
	})
	return ranked[:min(len(ranked), limit)], nil
}

// distance is least for a name that begins with the text.
func (f File) distance(text string) int {
	switch at := strings.Index(strings.ToLower(path.Base(f.Path)), text); {
	case at < 0:
		return 2
	case at > 0:
		return 1
	}
	return 0
}

// pathsLike returns files whose path may hold the text. In a tree that is too
// large for that, it settles for those near the top.
func pathsLike(ctx context.Context, executor sdk.Executor, text string) ([]string, error) {
	var like strings.Builder
	for _, r := range text {
		switch {
		case r >= 'a' && r <= 'z':
			like.WriteString("[" + string(r) + string(unicode.ToUpper(r)) + "]")
		case r == '/' || unicode.IsDigit(r):
			like.WriteRune(r)
		default:
			like.WriteByte('?')
		}
	}
	pattern := "**"
	if text != "" {
		pattern = "{**/*" + like.String() + "*,**/*" + like.String() + "*/**}"
	}
	patience, cancel := context.WithTimeout(ctx, walkTime)
	defer cancel()
	found, err := executor.Glob(patience, sdk.GlobQuery{Pattern: pattern, Limit: maxRanked})
	if errors.Is(err, context.DeadlineExceeded) {
		found, err = executor.Glob(ctx, sdk.GlobQuery{Pattern: "{*,*/*}", Limit: maxRanked})
	}
	return found.Paths, err
}
