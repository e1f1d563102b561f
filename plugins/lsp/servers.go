package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/elowend/elowen/plugins/sdk"
)

const maxWaitSeconds = 60

// server says how to run one.
type server struct {
	Command []string `json:"command"`
	// Languages has LSP's id for each extension.
	Languages map[string]string `json:"languages"`
	// Watch names other files that it depends on.
	Watch []string `json:"watch"`
	// Safe says that it runs none of a project's code.
	Safe bool `json:"safe"`
}

func defaultServers() map[string]*server {
	return map[string]*server{
		"go": {Command: []string{"gopls"}, Languages: map[string]string{".go": "go"}, Watch: []string{"go.mod", "go.sum", "go.work"}, Safe: true},
		"c":  {Command: []string{"clangd", "--background-index=false"}, Languages: map[string]string{".c": "c", ".h": "c", ".cc": "cpp", ".cpp": "cpp", ".hpp": "cpp"}},
		"typescript": {Command: []string{"typescript-language-server", "--stdio"}, Languages: map[string]string{
			".ts": "typescript", ".mts": "typescript", ".tsx": "typescriptreact", ".js": "javascript", ".mjs": "javascript", ".jsx": "javascriptreact",
		}},
		"python": {Command: []string{"pyright-langserver", "--stdio"}, Languages: map[string]string{".py": "python", ".pyi": "python"}},
		"rust":   {Command: []string{"rust-analyzer"}, Languages: map[string]string{".rs": "rust"}},
	}
}

func (s *server) program() string { return path.Base(s.Command[0]) }

func (s *server) key(turn sdk.Turn) string {
	return fmt.Sprintf("%q%q%q", turn.TargetKey, turn.Project.Root, s.Command)
}

// pattern matches the files that it depends on.
func (s *server) pattern() string {
	names := slices.Clone(s.Watch)
	for ending := range s.Languages {
		names = append(names, "*"+ending)
	}
	return "**/{" + strings.Join(names, ",") + "}"
}

// config is the settings, as they were at a revision.
type config struct {
	revision int64
	wait     time.Duration
	trusted  []string
	// servers has the administrator's before the defaults, unless there is a problem with those.
	servers []*server
	problem error
}

func (p *plugin) settings(ctx context.Context) (*config, error) {
	revision := p.host.Revision()
	p.mu.Lock()
	c := p.config
	p.mu.Unlock()
	if c != nil && c.revision == revision {
		return c, c.problem
	}
	var saved struct {
		WaitSeconds              float64
		TrustedProjects, Servers string
	}
	if err := p.host.Settings(ctx, &saved); err != nil {
		return nil, err
	}
	c = &config{revision: revision, wait: time.Duration(min(max(saved.WaitSeconds, 0), maxWaitSeconds) * float64(time.Second))}
	for name := range strings.SplitSeq(saved.TrustedProjects, ",") {
		c.trusted = append(c.trusted, strings.TrimSpace(name))
	}
	if c.servers, c.problem = parseServers(saved.Servers); c.problem != nil {
		p.host.Logger().Error("no language server is used", "error", c.problem)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.config = c
	return c, c.problem
}

func parseServers(text string) (servers []*server, _ error) {
	var own map[string]*server
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&own); err != nil && strings.TrimSpace(text) != "" {
		return nil, fmt.Errorf("the setting servers of the plugin lsp is not a JSON object of servers: %w", err)
	}
	defaults := defaultServers()
	for _, name := range slices.Sorted(maps.Keys(own)) {
		s := own[name]
		if delete(defaults, name); s == nil {
			continue
		} else if len(s.Command) == 0 || len(s.Languages) == 0 {
			return nil, fmt.Errorf("in the setting servers of the plugin lsp, %q needs a command and languages", name)
		}
		languages := map[string]string{}
		for ending, id := range s.Languages {
			languages[extension("."+ending)] = id
		}
		s.Languages, servers = languages, append(servers, s)
	}
	return slices.AppendSeq(servers, maps.Values(defaults)), nil
}

func extension(file string) string { return strings.ToLower(path.Ext(file)) }

func (c *config) serverFor(file string) *server {
	for _, s := range c.servers {
		if _, found := s.Languages[extension(file)]; found {
			return s
		}
	}
	return nil
}

func (c *config) allows(s *server, project sdk.Project) bool {
	return s.Safe || slices.ContainsFunc(c.trusted, func(name string) bool { return name == "*" || name == project.ID || name == project.Name })
}
