package cli

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

// userService keeps a computer connected, under systemd or launchd.
type userService struct {
	file, text  string
	start, stop [][]string
}

func (l computerLink) service(system string) (userService, error) {
	binary, err := os.Executable()
	// It names its daemon, or a login or a logout would take it to another.
	environment := []string{"PATH=" + l.Getenv("PATH"), "ELOWEN_HOME=" + l.home}
	if l.url != "" {
		environment = append(environment, "ELOWEN_URL="+l.url)
	}
	name := "elowen-connect-" + filepath.Base(string(l.state))[:8]
	command := []string{binary, "connect", "--paired"}
	if system == "darwin" {
		return launchAgent(filepath.Join(l.userHome, "Library", "LaunchAgents", name+".plist"), name, command, environment), err
	}
	config := l.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(config) {
		config = filepath.Join(l.userHome, ".config")
	}
	return systemdUnit(filepath.Join(config, "systemd", "user", name+".service"), command, environment), err
}

func systemdUnit(file string, command, environment []string) userService {
	quote := func(words []string, escapes ...string) string {
		var quoted []string
		for _, word := range words {
			quoted = append(quoted, strings.NewReplacer(append(escapes, "%", "%%")...).Replace(strconv.Quote(word)))
		}
		return strings.Join(quoted, " ")
	}
	systemctl := func(args ...string) []string { return append([]string{"systemctl", "--user"}, args...) }
	unit := filepath.Base(file)
	return userService{
		file: file,
		text: "[Unit]\nDescription=Elowen's tools on this computer\n\n[Service]\n" +
			"ExecStart=" + quote(command, "$", "$$") + "\nEnvironment=" + quote(environment) + "\n" +
			"Restart=on-failure\nRestartSec=5\n\n[Install]\nWantedBy=default.target\n",
		start: [][]string{systemctl("daemon-reload"), systemctl("enable", unit), systemctl("restart", unit)},
		stop:  [][]string{systemctl("disable", "--now", unit)},
	}
}

func launchAgent(file, label string, command, environment []string) userService {
	element := func(name, value string) string {
		var text strings.Builder
		_ = xml.EscapeText(&text, []byte(value)) // a builder takes everything
		return "<" + name + ">" + text.String() + "</" + name + ">"
	}
	var arguments, variables string
	for _, word := range command {
		arguments += element("string", word)
	}
	for _, pair := range environment {
		name, value, _ := strings.Cut(pair, "=")
		variables += element("key", name) + element("string", value)
	}
	return userService{
		file: file,
		text: xml.Header + "<plist version=\"1.0\"><dict>\n<key>Label</key>" + element("string", label) + "\n" +
			"<key>ProgramArguments</key><array>" + arguments + "</array>\n<key>EnvironmentVariables</key><dict>" + variables + "</dict>\n" +
			"<key>RunAtLoad</key><true/>\n<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>\n</dict></plist>\n",
		start: [][]string{{"launchctl", "load", "-w", file}},
		stop:  [][]string{{"launchctl", "unload", file}},
	}
}

func (a *app) installService(ctx context.Context, link computerLink) error {
	service, err := link.service(runtime.GOOS)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(service.file), 0o755)
	}
	if err == nil {
		err = os.WriteFile(service.file, []byte(service.text), 0o644)
	}
	if err != nil {
		return fmt.Errorf("install the service: %w", err)
	}
	if err := runAll(ctx, service.start); err != nil {
		return fmt.Errorf("%s is written, but was not started: %w", service.file, err)
	}
	a.out.linef("Installed and started %s", service.file)
	return nil
}

func (a *app) uninstallService(ctx context.Context, link computerLink) error {
	service, err := link.service(runtime.GOOS)
	if err != nil {
		return err
	}
	if _, err := os.Stat(service.file); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("no service is installed at %s", service.file)
	}
	if err := runAll(ctx, service.stop); err != nil {
		a.notef(yellow, "It could not be stopped: %v", err)
	}
	if err := os.Remove(service.file); err != nil {
		return err
	}
	a.out.linef("Removed %s. The computer stays paired.", service.file)
	return nil
}

func runAll(ctx context.Context, commands [][]string) error {
	for _, words := range commands {
		if output, err := exec.CommandContext(ctx, words[0], words[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("`%s`: %w %s", strings.Join(words, " "), err, strings.TrimSpace(string(output)))
		}
	}
	return nil
}
