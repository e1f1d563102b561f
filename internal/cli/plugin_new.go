package cli

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
)

const sdkModule = "github.com/elowend/elowen"

//go:embed scaffold
var scaffold embed.FS

func (a *app) pluginNewCommand() *cobra.Command {
	var checkout string
	command := leaf("new DIR", "Write a module with a plugin, its test and a daemon that holds it", func(_ context.Context, args []string) error {
		if checkout == "" {
			return usagef("--sdk is missing: name a checkout of Elowen")
		}
		dir, err := filepath.Abs(args[0])
		if err != nil {
			return err
		}
		name := strings.Trim(regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(filepath.Base(dir)), "-"), "-")
		if err := a.checkPluginName(name); err != nil {
			return err
		}
		files, err := newPluginFiles(name, checkout)
		if err == nil {
			err = writeNewFolder(dir, files)
		}
		if err == nil {
			a.out.linef("Wrote the plugin %s in %s. There, run:\n  go test ./...\n  go build -o elowen .\n  ./elowen serve", name, dir)
		}
		return err
	})
	command.Flags().StringVar(&checkout, "sdk", "", "the `PATH` of a checkout of Elowen to build against")
	return command
}

func (a *app) checkPluginName(name string) error {
	if name == "" || len(name) > 56 {
		return usagef("the plugin is named after DIR, which needs 1 to 56 letters and digits")
	}
	for _, plugin := range a.Plugins {
		if plugin.Manifest().Name == name {
			return usagef("this build has a plugin named %s: choose another DIR", name)
		}
	}
	return nil
}

// newPluginFiles takes the checkout's requirements and sums, so that the module
// builds as it is, against the versions that Elowen is tested with.
func newPluginFiles(name, checkout string) (map[string][]byte, error) {
	checkout, err := filepath.Abs(checkout)
	if err != nil {
		return nil, err
	}
	if strings.HasSuffix(filepath.ToSlash(checkout), "/plugins/sdk") {
		checkout = filepath.Dir(filepath.Dir(checkout))
	}
	goMod, _ := os.ReadFile(filepath.Join(checkout, "go.mod"))
	goSum, err := os.ReadFile(filepath.Join(checkout, "go.sum"))
	requirements, isElowen := strings.CutPrefix(strings.ReplaceAll(string(goMod), "\r\n", "\n"), "module "+sdkModule+"\n")
	if err != nil || !isElowen {
		return nil, fmt.Errorf("%s is not a checkout of Elowen: it lacks its go.mod or go.sum", checkout)
	}
	module := "example.com/" + name
	files := map[string][]byte{
		"go.mod": fmt.Appendf(nil, "module %s\n%s\nrequire %s v0.0.0\n\nreplace %[3]s => %q\n", module, requirements, sdkModule, checkout),
		"go.sum": goSum,
	}
	for _, path := range []string{"main.go", "plugin/plugin.go", "plugin/plugin_test.go"} {
		text, err := scaffold.ReadFile("scaffold/" + filepath.Base(path) + ".tmpl")
		if err != nil {
			return nil, err
		}
		files[path] = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("{{.Name}}"), []byte(name)), []byte("{{.Module}}"), []byte(module))
	}
	return files, nil
}

func writeNewFolder(dir string, files map[string][]byte) error {
	if held, err := os.ReadDir(dir); len(held) > 0 {
		return fmt.Errorf("%s is not empty", dir)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for path, content := range files {
		path = filepath.Join(dir, path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, content, 0o666)); err != nil {
			return err
		}
	}
	return nil
}
