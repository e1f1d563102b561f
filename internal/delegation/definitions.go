package delegation

import (
	"context"
	"embed"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/audit"
	"github.com/elowend/elowen/plugins/sdk/frontmatter"
)

const maxDefinitionBytes = 64 << 10

//go:embed builtin/*.md
var builtins embed.FS

var errBuiltIn = fault.New(fault.Conflict, "definition_built_in", "a built-in sub-agent definition cannot be changed")

// Definition is a kind of sub-agent: Markdown with front matter.
type Definition struct {
	Name        string
	Description string
	// Tools is nil for all of the caller's.
	Tools    []string
	Model    string
	ReadOnly bool
	Prompt   string

	Markdown string
	BuiltIn  bool
}

// toolList is a YAML list, or names with commas between them.
type toolList []string

func (l *toolList) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode {
		return node.Decode((*[]string)(l))
	}
	*l = append(toolList{}, strings.Fields(strings.ReplaceAll(node.Value, ",", " "))...)
	return nil
}

// ParseDefinition reads a definition as an editor has saved it. Keys that other
// agents use are passed over.
func ParseDefinition(file []byte) (Definition, error) {
	if len(file) > maxDefinitionBytes {
		return Definition{}, badDefinition("it has %d bytes, and the limit is 64 KiB", len(file))
	}
	var front struct {
		Name, Description, Model string
		Tools                    toolList
		ReadOnly                 bool `yaml:"read_only"`
	}
	prompt, err := frontmatter.Parse(file, &front)
	if err != nil {
		return Definition{}, badDefinition("%v", err)
	}
	d := Definition{
		Name: strings.ToLower(front.Name), Description: strings.TrimSpace(front.Description), Tools: front.Tools, Model: front.Model,
		ReadOnly: front.ReadOnly, Prompt: prompt, Markdown: frontmatter.Text(file),
	}
	if d.Model == "inherit" {
		d.Model = ""
	}
	switch {
	case d.Name == "" || len(d.Name) > 64 || strings.Trim(d.Name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "":
		return d, badDefinition("its name must be 1 to 64 letters, digits, hyphens and underscores")
	case d.Description == "" || d.Prompt == "":
		return d, badDefinition("it needs a description, and a prompt after the front matter")
	case d.Tools != nil && len(d.Tools) == 0:
		return d, badDefinition("its tools are empty: leave the key out for all of the caller's")
	}
	return d, nil
}

// Definitions lists the built-in definitions, and then the administrators'.
func (s *Service) Definitions(ctx context.Context) ([]Definition, error) {
	stored, err := s.Store.Definitions.List(ctx)
	if err != nil {
		return nil, err
	}
	all := builtInDefinitions()
	for _, markdown := range stored {
		if d, err := ParseDefinition([]byte(markdown)); err == nil {
			all = append(all, d)
		} else {
			s.Logger.Warn("a stored sub-agent definition is passed over", "name", d.Name, "error", err)
		}
	}
	return all, nil
}

func builtInDefinitions() (all []Definition) {
	for _, name := range []string{"explore", "plan", "review"} {
		file, _ := builtins.ReadFile("builtin/" + name + ".md") // a test reads each
		d, _ := ParseDefinition(file)
		d.BuiltIn = true
		all = append(all, d)
	}
	return all
}

func (s *Service) definition(ctx context.Context, name string) (Definition, error) {
	all, err := s.Definitions(ctx)
	if err != nil {
		return Definition{}, err
	}
	var names []string
	for _, d := range all {
		if names = append(names, d.Name); strings.EqualFold(d.Name, name) {
			return d, nil
		}
	}
	return Definition{}, refuse("there is no subagent_type %q: choose from %s", name, strings.Join(names, ", "))
}

// SaveDefinition adds or replaces a definition that names real tools and models.
func (s *Service) SaveDefinition(ctx context.Context, file []byte) (Definition, error) {
	d, err := ParseDefinition(file)
	if err != nil {
		return d, err
	}
	for _, name := range d.Tools {
		if s.Plugins.Tool(name) == nil {
			return d, badDefinition("there is no tool %q", name)
		}
	}
	if d.Model != "" {
		if _, err := s.Door.Resolve(ctx, d.Model); err != nil {
			return d, err
		}
	}
	return d, s.changeDefinition(ctx, "definition.save", d.Name, func(ctx context.Context) error {
		return s.Store.Definitions.Save(ctx, d.Name, d.Markdown)
	})
}

// DeleteDefinition removes a definition. Its children keep what they were given.
func (s *Service) DeleteDefinition(ctx context.Context, name string) error {
	name = strings.ToLower(name)
	return s.changeDefinition(ctx, "definition.delete", name, func(ctx context.Context) error { return s.Store.Definitions.Delete(ctx, name) })
}

func (s *Service) changeDefinition(ctx context.Context, action, name string, change func(context.Context) error) error {
	if slices.ContainsFunc(builtInDefinitions(), func(d Definition) bool { return d.Name == name }) {
		return errBuiltIn
	}
	return s.Store.DB.Tx(ctx, func(ctx context.Context) error {
		if err := change(ctx); err != nil {
			return err
		}
		return s.Store.Audit.Record(ctx, action, name, audit.Detail{})
	})
}

func badDefinition(format string, args ...any) error {
	return fault.New(fault.Invalid, "invalid_definition", "the sub-agent definition is refused: %s", fmt.Sprintf(format, args...))
}
