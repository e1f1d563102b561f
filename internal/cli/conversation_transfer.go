package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/transfer"
)

func (a *app) exportCommand() *cobra.Command {
	var name, output string
	command := leaf("export ID", "Write a conversation as Markdown, HTML or JSONL", func(ctx context.Context, args []string) error {
		if _, err := transfer.ParseFormat(filepath.Ext(output)); name == "" && err == nil {
			name = filepath.Ext(output)
		}
		format, err := transfer.ParseFormat(name)
		if err != nil {
			return usagef("%v", err)
		}
		c, err := a.connect()
		if err != nil {
			return err
		}
		path := client.Route("conversations", args[0], "export") + "?format=" + string(format)
		if output != "" && output != "-" {
			saved, err := c.Save(ctx, path, output)
			if err == nil {
				a.out.linef("Saved %s", saved)
			}
			return err
		}
		response, err := c.Open(ctx, path)
		if err != nil {
			return err
		}
		defer func() { _ = response.Body.Close() }()
		if err := a.copyReply(response.Body); err != nil {
			return fmt.Errorf("the export broke off: %w", err)
		}
		return nil
	})
	command.Flags().StringVar(&name, "format", "", "markdown, html or jsonl (default: as the `NAME` of the output ends, or markdown)")
	command.Flags().StringVarP(&output, "output", "o", "", "a `FILE` or a directory to write to, in place of stdout")
	return command
}

func (a *app) importCommand() *cobra.Command {
	var projectName, dir string
	var asJSON bool
	command := leaf("import FILE", "Make a conversation of a JSONL export; - is stdin", func(ctx context.Context, args []string) error {
		place := url.Values{"workDir": {dir}}
		if projectName != "" {
			project, err := a.findProject(ctx, projectName)
			if err != nil {
				return err
			}
			place.Set("projectId", project.ID)
		}
		content := a.Stdin
		if args[0] != "-" {
			file, err := openExport(args[0])
			if err != nil {
				return fmt.Errorf("cannot import %s: %w", args[0], err)
			}
			defer func() { _ = file.Close() }()
			content = file
		}
		c, err := a.connect()
		if err != nil {
			return err
		}
		made, err := c.Import(ctx, place.Encode(), content)
		if err != nil {
			return err
		} else if asJSON {
			return a.out.json(made)
		}
		a.out.linef("Imported %q as the conversation %s", made.Title, made.ID)
		return nil
	})
	command.Flags().StringVar(&projectName, "project", "", "the `NAME` of the project to go on in (default: your first)")
	command.Flags().StringVar(&dir, "dir", "", "the absolute `PATH` to work in (default: the project's)")
	jsonFlag(command, &asJSON)
	return command
}

func openExport(name string) (*os.File, error) {
	switch info, err := os.Stat(name); {
	case err != nil:
		return nil, errors.Unwrap(err)
	case info.IsDir():
		return nil, errors.New("it is a directory")
	case info.Size() > transfer.MaxBytes:
		return nil, transfer.ErrTooLarge
	}
	return os.Open(name)
}
