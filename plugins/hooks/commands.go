package hooks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/elowend/elowen/plugins/sdk"
	"github.com/elowend/elowen/plugins/sdk/frontmatter"
)

const (
	maxCommands     = 200
	maxCommandBytes = 256 << 10
	placeholder     = "$ARGUMENTS"
)

// commandsIn returns those of the project, and then the instance's. The first of a name counts.
func commandsIn(ctx context.Context, host sdk.Host, place sdk.Place) (commands []sdk.SlashCommand, _ error) {
	add := func(file string, read func() ([]byte, error)) {
		if name, isMarkdown := strings.CutSuffix(strings.ToLower(file), ".md"); isMarkdown {
			content, err := read()
			commands = append(commands, commandOf(strings.ReplaceAll(name, " ", "-"), content, err))
		}
	}
	for _, folder := range []string{".elowen", ".claude"} {
		if place.Executor == nil {
			break
		}
		dir := path.Join(place.Project.Root, folder, "commands")
		listing, _ := place.Executor.ListDir(ctx, dir, maxCommands) // most projects have none
		for _, entry := range listing.Entries {
			add(entry.Name, func() ([]byte, error) {
				return place.Executor.ReadFile(ctx, path.Join(dir, entry.Name), maxCommandBytes)
			})
		}
	}
	dir, err := host.DataDir()
	entries, _ := os.ReadDir(filepath.Join(dir, "commands"))
	for _, entry := range entries {
		add(entry.Name(), func() ([]byte, error) { return os.ReadFile(filepath.Join(dir, "commands", entry.Name())) })
	}
	return commands, err
}

// commandOf makes a file that cannot be read a command that says why.
func commandOf(name string, file []byte, problem error) sdk.SlashCommand {
	var front struct {
		Description string
		Hint        any `yaml:"argument-hint"` // "[file]" is a list to YAML
	}
	body, err := frontmatter.Parse(file, &front)
	if errors.Is(err, frontmatter.ErrAbsent) {
		err = nil
	}
	if problem = cmp.Or(problem, err); problem == nil && body == "" {
		problem = errors.New("it has no text")
	}
	firstLine, _, _ := strings.Cut(body, "\n")
	command := sdk.SlashCommand{Name: name, Usage: "[text]", Description: fmt.Sprintf("%.200s", cmp.Or(front.Description, strings.TrimLeft(firstLine, "# ")))}
	if front.Hint != nil {
		command.Usage = fmt.Sprint(front.Hint)
	}
	if problem != nil {
		command.Description = "Its file cannot be used: " + problem.Error()
	}
	command.Run = func(_ context.Context, _ sdk.Place, argument string) (sdk.CommandResult, error) {
		if problem != nil {
			return sdk.CommandResult{}, fmt.Errorf("its file cannot be used: %w", problem)
		} else if !strings.Contains(body, placeholder) {
			return sdk.CommandResult{Prompt: strings.TrimSpace(body + "\n\n" + argument)}, nil
		}
		return sdk.CommandResult{Prompt: strings.ReplaceAll(body, placeholder, argument)}, nil
	}
	return command
}
