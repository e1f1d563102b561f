package workflow

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/elowend/elowen/internal/executor/remote"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/delegations"
	"github.com/elowend/elowen/internal/store/workflows"
)

const (
	maxHandoverRunes = 4000
	handoverRequest  = "\n\nOther steps depend on this one. End your reply with a \"## Handover\" section of at most 4,000 characters that holds what they need."
)

// handover is a result's last Handover section, or else its tail.
func handover(result string) string {
	var section strings.Builder
	found, inside, fenced := false, false, false
	for line := range strings.Lines(result) {
		trimmed := strings.TrimSpace(line)
		fenced = fenced != strings.HasPrefix(trimmed, "```")
		switch heading := !fenced && (strings.HasPrefix(trimmed, "## ") || strings.HasPrefix(trimmed, "# ")); {
		case heading && strings.EqualFold(strings.Trim(trimmed, "#: "), "handover"):
			found, inside = true, true
			section.Reset()
		case heading:
			inside = false
		case inside:
			section.WriteString(line)
		}
	}
	if text := strings.TrimSpace(section.String()); found && text != "" {
		return journal.FirstRunes(text, maxHandoverRunes)
	}
	runes := []rune(strings.TrimSpace(result[max(0, len(result)-8*maxHandoverRunes):]))
	return string(runes[max(0, len(runes)-maxHandoverRunes):])
}

func describeDependency(id string, output workflows.Output) string {
	commands := ""
	if output.OutputPath != "" {
		commands = fmt.Sprintf(" command-output=%q", output.OutputPath)
	}
	return fmt.Sprintf("\n\n<dependency id=%q whole-result=%q%s>\n%s\n</dependency>", id, output.ResultPath, commands, output.Handover)
}

// publishError is a file that could not be written, or holds other bytes.
type publishError struct{ cause error }

func (e *publishError) Error() string { return "its result could not be stored: " + e.cause.Error() }

// publish writes a finished call's result, and what its commands printed, as
// files. Both come from the child's journal alone.
func (s *step) publish(ctx context.Context, call delegations.Call) (output workflows.Output, err error) {
	output.Handover = handover(call.Result)
	var storing errgroup.Group
	storing.Go(func() (err error) {
		output.ResultPath, err = s.store(ctx, []byte(call.Result))
		return err
	})
	branch, err := s.agents.Entries(ctx, call)
	if printed := commandOutput(branch); err == nil && len(printed) > 0 {
		output.OutputPath, err = s.store(ctx, printed)
	}
	err = cmp.Or(storing.Wait(), err)
	return output, err
}

// store names a file after its content. One that exists is verified and never
// overwritten, which also makes publishing safe to repeat.
func (s *step) store(ctx context.Context, content []byte) (string, error) {
	outputs, dir, err := s.Projects.Outputs(ctx, s.owner)
	if err != nil {
		return "", err
	}
	name := fmt.Sprintf("%x.txt", sha256.Sum256(content))
	file, err := outputs.ReadChunk(ctx, path.Join(dir, name), 0, int64(len(content))+1)
	if errors.Is(err, fs.ErrNotExist) {
		file.Path, err = outputs.StoreOutput(ctx, name, content)
	} else if err == nil && !bytes.Equal(file.Data, content) {
		err = fmt.Errorf("%s does not hold what its name says", file.Path)
	}
	if err != nil && ctx.Err() == nil && !errors.Is(err, remote.ErrOffline) {
		return "", &publishError{err}
	}
	return file.Path, err
}

func commandOutput(branch []journal.Entry) (printed []byte) {
	commands := map[string]string{}
	for _, entry := range branch {
		switch p := entry.Payload.(type) {
		case *journal.Reply:
			for _, call := range p.Calls() {
				if call.Name == "Bash" || call.Name == "ProcessOutput" {
					commands[call.ID] = call.Name + " " + call.Arguments
				}
			}
		case *journal.Result:
			if command, ran := commands[p.CallID]; ran {
				printed = fmt.Appendf(printed, "%s\n%s\n\n", command, p.Text)
			}
		}
	}
	return printed
}
