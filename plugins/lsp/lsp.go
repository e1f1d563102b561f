// Package lsp is the bundled plugin that asks language servers about code, and
// reports the errors of a file after each edit.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"sync"
	"time"

	"github.com/elowend/elowen/plugins/sdk"
	"github.com/elowend/elowen/plugins/sdk/pool"
	"github.com/elowend/elowen/plugins/sdk/textfile"
)

const (
	idleTime = 10 * time.Minute
	// retryAfter is how long edits leave alone a server that is absent or has failed.
	retryAfter   = 5 * time.Minute
	maxFileBytes = 2 << 20
	maxAfterEdit = 20
)

// New returns the plugin.
func New() sdk.Plugin { return definition{} }

type definition struct{}

// plugin is one registration.
type plugin struct {
	host    sdk.Host
	clients pool.Pool[*client]

	mu sync.Mutex
	// config was read at its revision.
	config *config
	failed map[string]time.Time
}

func (definition) Manifest() sdk.Manifest {
	return sdk.Manifest{
		Name: "lsp", Version: "1.0.0", Label: "Language servers",
		Description: "Errors after an edit, definitions, references, hover text and symbols.",
		Settings: []sdk.Setting{
			{Name: "waitSeconds", Type: sdk.SettingNumber, Default: 5, Label: "Wait after an edit", Description: "In seconds, at most 60. With 0, edits get no errors."},
			{Name: "trustedProjects", Type: sdk.SettingText, Label: "Trusted projects", Description: "Where servers that run a project's code may start: names with commas, or *."},
			{Name: "servers", Type: sdk.SettingText, Label: "Servers", Description: "JSON that adds to or replaces the defaults, by name."},
		},
	}
}

func (definition) Register(host sdk.Host) error {
	p := &plugin{host: host, clients: pool.Pool[*client]{Idle: idleTime}, failed: map[string]time.Time{}}
	host.AddTool(p.tool())
	host.AddHooks(sdk.Hooks{About: p.checks, InDaemon: true, AfterCall: p.afterEdit})
	host.AddService("servers", p.clients.Serve)
	return nil
}

func (p *plugin) checks(ctx context.Context, intent sdk.Intent) bool {
	if intent.Effect != sdk.EffectEdit {
		return false
	}
	c, err := p.settings(ctx)
	return err == nil && c.wait > 0 && c.serverFor(intent.Path) != nil
}

// afterEdit never fails an edit, and says that a server is broken only once in a while.
func (p *plugin) afterEdit(ctx context.Context, use sdk.ToolUse, result *sdk.Result) error {
	c, err := p.settings(ctx)
	if err != nil || result.IsError || use.ReadOnly {
		return err
	}
	s := c.serverFor(use.Intent.Path)
	if s == nil || !c.allows(s, use.Project) || p.hasFailed(s.key(use.Turn)) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, c.wait)
	defer cancel()
	err = p.withFile(ctx, use.Place, s, use.Intent.Path, func(server *client, file document) error {
		found, err := server.diagnostics(ctx)
		if lines := describeDiagnostics(use.Project.Root, file.path, found, severityError); len(lines) > 0 {
			result.AddNote(fmt.Sprintf("%s reports errors in this file:\n%s", s.program(), upTo(maxAfterEdit, lines)))
		}
		return err
	})
	switch {
	case err == nil, errors.Is(err, fs.ErrNotExist), errors.Is(err, sdk.ErrTooLarge):
	case ctx.Err() != nil:
		result.AddNote(fmt.Sprintf("%s has not checked this file within %v.", s.program(), c.wait))
	default:
		result.AddNote(fmt.Sprintf("%s could not check this file: %v", s.program(), err))
	}
	return nil
}

// withFile runs ask while it alone has the server, which has the file as it is now.
func (p *plugin) withFile(ctx context.Context, place sdk.Place, s *server, name string, ask func(*client, document) error) error {
	key := s.key(place.Turn)
	open := func(ctx context.Context) (*client, error) {
		c, err := start(ctx, place, s)
		p.noteStart(key, err != nil && ctx.Err() == nil)
		return c, err
	}
	return p.clients.Use(ctx, key, open, func(c *client) error {
		select {
		case c.turn <- struct{}{}:
			defer func() { <-c.turn }()
		case <-ctx.Done():
			return ctx.Err()
		}
		chunk, err := place.Executor.ReadChunk(ctx, name, 0, maxFileBytes)
		if err != nil {
			return err
		} else if chunk.Size > maxFileBytes {
			return fmt.Errorf("%s is %w for a language server: the limit is 2 MiB", name, sdk.ErrTooLarge)
		}
		file := document{path: chunk.Path, language: s.Languages[extension(name)], text: textfile.Text(chunk.Data)}
		newest, _ := place.Executor.Glob(ctx, sdk.GlobQuery{Pattern: s.pattern(), Path: place.Project.Root, Limit: maxWatched}) // or else it knows less
		for i, found := range newest.Paths {
			if !path.IsAbs(found) {
				newest.Paths[i] = path.Join(place.WorkDir, found)
			}
		}
		return place.Executor.UsePipe(ctx, c.pipe, true, func() error {
			if err := c.show(ctx, file, newest.Paths); err != nil {
				return err
			}
			return ask(c, file)
		})
	})
}

func (p *plugin) noteStart(key string, failed bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.failed, func(other string, at time.Time) bool { return other == key || time.Since(at) > retryAfter })
	if failed {
		p.failed[key] = time.Now()
	}
}

func (p *plugin) hasFailed(key string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return time.Since(p.failed[key]) <= retryAfter
}
