package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
)

// secretSource is where a command takes a secret from, in place of a prompt.
type secretSource struct {
	// flag is the stem of the two flags, such as "password".
	flag     string
	stdin    bool
	variable string
}

func (s *secretSource) flags(command *cobra.Command, flag string) {
	s.flag = flag
	command.Flags().BoolVar(&s.stdin, flag+"-stdin", false, "read the "+s.name()+" from stdin")
	command.Flags().StringVar(&s.variable, flag+"-env", "", "the environment variable `VAR` that holds the "+s.name())
}

func (s secretSource) name() string { return strings.ReplaceAll(s.flag, "-", " ") }

func (s secretSource) given() bool { return s.stdin || s.variable != "" }

// secret reads from a source, or else asks. Spaces are part of the secret.
func (a *app) secret(ctx context.Context, from secretSource, prompt string) (string, error) {
	switch {
	case from.stdin && from.variable != "":
		return "", usagef("give one of --%[1]s-stdin and --%[1]s-env", from.flag)
	case from.variable != "":
		if _, err := a.secretFrom("--"+from.flag+"-env", from.variable); err != nil {
			return "", err
		}
		return secretLine(from.name(), a.Getenv(from.variable))
	case from.stdin && asTerminal(a.Stdin) == nil:
		data, err := interruptibly(ctx, func() ([]byte, error) { return io.ReadAll(io.LimitReader(a.Stdin, longestSecret+1)) })
		if err != nil {
			return "", fmt.Errorf("read the %s from stdin: %w", from.name(), err)
		}
		return secretLine(from.name(), string(data))
	}
	console := a.openConsole()
	if console == nil {
		return "", usagef("there is no terminal to ask for the %s at: give --%[2]s-stdin or --%[2]s-env", from.name(), from.flag)
	}
	typed, err := console.readHidden(ctx, prompt)
	if err != nil {
		return "", err
	}
	return secretLine(from.name(), typed)
}

const longestSecret = 64 << 10

// secretLine takes off what an editor or a shell puts around a secret.
func secretLine(name, text string) (string, error) {
	line := strings.TrimRight(strings.TrimPrefix(text, byteOrderMark), "\r\n")
	switch {
	case len(text) > longestSecret:
		return "", fmt.Errorf("the %s is longer than %d KiB", name, longestSecret>>10)
	case !utf8.ValidString(line) || strings.Contains(line, "\x00"):
		return "", fmt.Errorf("the %s is not UTF-8 text", name)
	case strings.ContainsAny(line, "\r\n"):
		return "", fmt.Errorf("the %s has several lines", name)
	case line == "":
		return "", fmt.Errorf("the %s is empty", name)
	}
	return line, nil
}

// newPassword reads a password that is being chosen. One that is typed unseen
// is typed twice.
func (a *app) newPassword(ctx context.Context, from secretSource, username string) (string, error) {
	password, err := a.secret(ctx, from, "New password for "+username+" (hidden): ")
	if err != nil || from.given() {
		return password, err
	}
	again, err := a.secret(ctx, from, "The same again: ")
	if err == nil && again != password {
		err = errors.New("the two passwords differ")
	}
	return password, err
}
