package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/elowend/elowen/internal/client"
)

// maxSkillBytes leaves room for Base64 in a body of 4 MiB.
const maxSkillBytes = 2_500_000

type skill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Scope       string `json:"scope"`
	Problem     string `json:"problem,omitempty"`
}

func (a *app) skillCommand() *cobra.Command {
	var forAll bool
	route := func(more ...string) string {
		scope := "account"
		if forAll {
			scope = "instance"
		}
		return client.Route(append([]string{"plugins", "skills", "skills", scope}, more...)...)
	}
	list := listing[skill]{
		usage: "list", summary: "List your skills and the instance's", none: "No skill yet. Add one with `elowen skill add DIR`.",
		fetch: from[skill](a, "/plugins/skills/skills"), heading: []string{"NAME", "SCOPE", "DESCRIPTION"},
		row: func(s skill) []string { return []string{s.Name, s.Scope, cmp.Or(s.Problem, s.Description)} },
	}
	add := leaf("add DIR", "Add or replace a skill, from a folder with a SKILL.md", func(ctx context.Context, args []string) error {
		dir, err := filepath.Abs(args[0])
		if strings.EqualFold(filepath.Base(dir), "SKILL.md") {
			dir = filepath.Dir(dir)
		}
		files, readErr := readSkillFolder(os.DirFS(dir))
		if err = cmp.Or(err, readErr); err != nil {
			return fmt.Errorf("read %s: %w", args[0], err)
		}
		var added skill
		if err = a.call(ctx, http.MethodPost, route(), map[string]any{"folder": filepath.Base(dir), "files": files}, &added); err == nil {
			a.out.linef("Saved the skill %s, for conversations that begin from now on", added.Name)
		}
		return err
	})
	remove := leaf("remove NAME", "Remove a skill", func(ctx context.Context, args []string) error {
		return a.change(ctx, http.MethodDelete, route(args[0]), nil, "Removed the skill "+args[0])
	})
	for _, command := range []*cobra.Command{add, remove} {
		command.Flags().BoolVar(&forAll, "instance", false, "for every account, as an administrator")
	}
	return group("skill", "Look after skills", list.command(a), add, remove)
}

// readSkillFolder leaves out what is hidden, such as .git and .env.
func readSkillFolder(folder fs.FS) (map[string][]byte, error) {
	files, room := map[string][]byte{}, int64(maxSkillBytes)
	return files, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if hidden := name != "." && strings.HasPrefix(entry.Name(), "."); hidden && entry.IsDir() {
			return fs.SkipDir
		} else if hidden || !entry.Type().IsRegular() {
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		} else if room -= info.Size(); room < 0 {
			return errors.New("a skill's files have at most 2.5 MB")
		}
		files[name], err = fs.ReadFile(folder, name)
		return err
	})
}
