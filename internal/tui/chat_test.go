//go:build unix

package tui_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func paragraphs(from, to int) (each []string, text string) {
	for n := from; n < to; n++ {
		each = append(each, fmt.Sprintf("Paragraph %d.", n))
	}
	return each, strings.Join(each, "\n\n") + "\n\n"
}

func TestTwoClientsShareAConversation(t *testing.T) {
	term, c, _ := chat(t, scripted.Sequence(scripted.Text("# First\n\n| a | 名 |\n|-|-|\n| 1 | 2 |"), scripted.Text("**Second**")))
	stream := c.Follow(c.Path("/events"), "")
	stream.Until(nil, contract.EventSnapshot)
	term.press("typed here", enter)
	var seen contract.Message
	stream.Until(&seen, contract.EventMessage)
	assert.Equal(t, "typed here", seen.Text)
	stream.Until(nil, contract.EventTurn)

	c.Say("sent elsewhere")
	term.await("● Second", idle, "anthropic/"+scripted.DefaultModel+" · workspace", "$0.0", "not $0.00\n", "not context 0 ")
	assertOnce(t, term.leave(), "› typed here", "● First", "a   名", "› sent elsewhere", "● Second", "--conversation "+c.ID)

	again := open(t, term.Instance, "chat", "-c")
	again.await("● Second")
	assertOnce(t, again.leave(), "› typed here", "● First", "› sent elsewhere", "● Second")
}

func TestALongReplyFlowsToTheScrollbackAcrossResizes(t *testing.T) {
	hold := make(chan struct{})
	early, first := paragraphs(0, 30)
	late, second := paragraphs(30, 60)
	term, _, _ := chat(t, scripted.Sequence(scripted.Response{
		Reasoning: "A plan.\n\nIts details.", Text: first + "An open one", Hold: hold, More: strings.SplitAfter("\n\n"+second, " "),
	}))
	term.press("go", enter)
	term.await(early[0], "An open one", "∴ A plan.", "not Its details.")
	require.NoError(t, term.screen.Resize(50, 24))
	term.await("\n" + strings.Repeat("─", 49) + "\n")
	require.NoError(t, term.screen.Resize(100, 30))
	term.await("\n" + strings.Repeat("─", 99) + "\n")
	close(hold)
	term.await(late[29], idle)
	term.press(ctrlO)
	term.await("Its details.")
	assertOnce(t, term.leave(), append(append(early, "An open one"), late...)...)
}

func TestARetryPrintsNothingTwice(t *testing.T) {
	hold := make(chan struct{})
	term, _, _ := chat(t, scripted.InOrder(
		scripted.Response{Text: "Same start.\n\nDropped", Hold: hold, Cut: true},
		scripted.Response{Text: "Same start.\n\nSecond try.\n\n", Cut: true},
		scripted.Text("Other words."),
	))
	term.press("go", enter)
	term.await("Dropped")
	close(hold)
	term.await("Other words.", idle)
	text := term.leave()
	assertOnce(t, text, "Same start.", "Second try.", "The draft above was cut off", "● Other words.")
	assert.NotContains(t, text, "Dropped")
}

func TestARestartLosesAndRepeatsNothing(t *testing.T) {
	term, c, _ := chat(t, scripted.Cast(map[string]scripted.Script{
		"*":     scripted.InOrder(scripted.Response{Text: "Before.\n\nAft", Hold: make(chan struct{})}, scripted.Text("Before.\n\nAfter.")),
		"later": scripted.Always(scripted.Text("Before.\n\nAfter.")),
	}))
	term.press("first", enter)
	term.await("Aft")
	term.Kill()
	term.await("Waiting for the daemon")
	term.Start()
	term.await("After.", idle, "not Waiting for the daemon")

	term.Kill()
	term.press("meanwhile @later ", enter)
	term.await("Sending: meanwhile", "Waiting for the daemon")
	term.Start()
	term.await("› meanwhile @later\n\n● Before.\n\n  After.", idle)
	assert.Equal(t, []string{"first", "meanwhile @later "}, textsOf(c.Settle(), "user"))
	assertOnce(t, term.leave(), "› first\n\n● Before.\n\n  After.\n\n› meanwhile @later\n\n● Before.\n\n  After.\n\nTo come back")
}

func TestSteeringAndStopping(t *testing.T) {
	hold := make(chan struct{})
	term, c, _ := chat(t, scripted.Sequence(scripted.Response{Text: "Starting", Hold: hold}, scripted.Response{Text: "Steered", Hold: make(chan struct{})}))
	term.press("go", enter)
	term.await("Starting", busy)
	term.press("turn left", enter)
	term.await("Queued: turn left")
	close(hold)
	term.await("› turn left", "Steered", "not Queued")
	term.press("\x1b")
	term.await("The turn was stopped.", idle)
	c.Await("idle")
	assertOnce(t, term.leave(), "Starting", "turn left", "Steered", "The turn was stopped.")
}

func TestNoTextControlsTheTerminal(t *testing.T) {
	term, c, _ := chat(t, scripted.Sequence(
		scripted.Response{
			Reasoning: "hm\x1b]0;PWNED\a", More: []string{"safe\x1b", "]52;c;", "PWNED\a \x1b[", "9;9Htext &#27;[9;9H\n\n"},
			Calls: bash(`printf 'out\033]0;PW%s\007\033[9;9Hput' NED`).Calls,
		},
		scripted.Fail(400, "refused\x1b]0;PWNED\a"),
	), "--yolo")
	c.Call(http.MethodPatch, c.Path(""), object{"title": "named\u202e\x1b]0;PWNED\a"}, nil)
	term.press("go", enter)
	term.await("safe text ␛[9;9H", "│ output", "refused", idle)
	term.leave()
	assert.Contains(t, term.screen.Raw(), "Elowen · named")
	for _, control := range []string{"PWNED\a", "\x1b]52", "\x1b]0;", "\x1b[9;9H", "\u202e"} {
		assert.NotContains(t, term.screen.Raw(), control)
	}
}

func TestColours(t *testing.T) {
	i, _ := daemon(t, scripted.Always(scripted.Text("# Title\n\n`code`")))
	outputWith := func(env ...string) string {
		i.Env = env
		term := open(t, i)
		term.press("go", enter)
		term.await("code", idle)
		term.leave()
		return term.screen.Raw()
	}
	const foreground, backgroundOrFixed = `\x1b\[([\d:]+;)*(3[0-8]|9[0-7])(;[\d;:]+)?m`, `\x1b\[([\d:]+;)*(38|4[0-8]|10[0-7])(;[\d;:]+)?m`
	coloured := outputWith()
	assert.Regexp(t, foreground, coloured)
	assert.NotRegexp(t, backgroundOrFixed, coloured, "the terminal's theme chooses the colours")
	assert.NotRegexp(t, foreground, outputWith("NO_COLOR=please"))
}

func TestLeaving(t *testing.T) {
	term, c, _ := chat(t, scripted.Always(scripted.Response{Text: "Working on", Hold: make(chan struct{})}))
	term.press(ctrlC, ctrlC)
	assert.NotContains(t, term.exit(0), "To come back")
	assert.Equal(t, "conversation_not_found", c.Refused(http.MethodGet, c.Path(""), nil).Code, "an empty conversation is not kept")

	term = open(t, term.Instance)
	term.press("go", enter)
	term.await("Working on", busy)
	require.NoError(t, term.cmd.Process.Signal(syscall.SIGTERM))
	assert.Contains(t, term.exit(130), "The work goes on")

	c = term.conversation()
	term = open(t, term.Instance, "--conversation", c.ID)
	term.await("Working on")
	c.Call(http.MethodDelete, c.Path(""), nil, nil)
	assert.Contains(t, term.exit(1), "the conversation was deleted")
}

func TestWithoutATerminal(t *testing.T) {
	t.Parallel()
	i := instance.New(t)
	for _, args := range [][]string{nil, {"chat"}} {
		outcome := i.Run(i.Command(args...))
		assert.Equal(t, 2, outcome.Code)
		assert.Contains(t, outcome.Stderr, "elowen run")
	}
	assert.NoFileExists(t, i.Home.ClientFile())
}

func TestItStartsTheDaemonAndKeepsARefusedMessage(t *testing.T) {
	t.Parallel()
	i := instance.New(t)
	require.NoError(t, os.Mkdir(i.Home.Workspace(), 0o700))
	t.Cleanup(func() { assert.Zero(t, i.Run(i.Command("down")).Code) })
	term := open(t, i)
	term.press("hello", enter)
	term.await("Not sent", "provider add", "─\n› hello")
}

func TestItWorksInTheCallersDirectoryWithTheCallersPath(t *testing.T) {
	i, _ := daemon(t, scripted.Sequence(bash("greet"), scripted.Text("Greeted.")))
	bin := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(bin, "greet"), []byte("#!/bin/sh\necho \"hello from ${PWD##*/}\"\n"), 0o700))
	i.Env = []string{"PATH=" + bin + ":" + os.Getenv("PATH")}
	term := open(t, i, "chat", "--yolo")
	term.press("go", enter)
	term.await("✓ Bash greet", "│ hello from workspace", "yolo")
}
