//go:build unix

package tui_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func TestApprovalsAreAnsweredHereAndElsewhere(t *testing.T) {
	term, c, _ := chat(t, scripted.Sequence(
		bash("touch once"), bash("touch denied"), bash("touch elsewhere"), bash("mkdir always"), bash("mkdir always"), scripted.Text("Finished."),
	))
	term.press("go", enter)
	term.await("Bash needs approval", "$ touch once")
	term.press(down, enter)
	term.await("$ touch denied")
	term.press(down, "3", "too risky", enter)
	term.await("$ touch elsewhere")
	term.press(down)
	term.await("❯ 1. Allow once")
	c.Answer(c.AwaitWait().ID, contract.WaitAnswer{Decision: "once"})
	term.await("$ mkdir always", `Always: allow Bash "mkdir`, "Press ↓", "not $ touch elsewhere")
	term.press(down, down, enter)
	term.await("Finished.", idle)

	assert.NotContains(t, term.leave(), "needs approval")
	assert.FileExists(t, filepath.Join(c.Dir, "once"))
	assert.NoFileExists(t, filepath.Join(c.Dir, "denied"))
	assert.FileExists(t, filepath.Join(c.Dir, "elsewhere"))
	assert.Contains(t, textsOf(c.Messages(), "tool")[1], "too risky")
}

func TestKeysMeantForTheComposerAnswerNothing(t *testing.T) {
	term, c, _ := chat(t, scripted.Sequence(bash("touch risky"), scripted.Text("Finished.")))
	term.press("go", enter)
	term.await("Bash needs approval")
	term.press(enter, "y", enter, "1", down, tab, enter, up, enter, pasted("a\r"), enter, "draft")
	term.await("› draft", "Queued: a", "Press shift+tab")
	assert.Len(t, c.Await("waiting").Waits, 1)

	term.press(shiftTab, enter)
	term.await("Finished.", "─\n› draft")
	assert.FileExists(t, filepath.Join(c.Dir, "risky"))
}

func TestADiffIsApprovedPageByPageAndThenPrinted(t *testing.T) {
	_, content := paragraphs(0, 12)
	term, _, _ := chat(t, scripted.Sequence(scripted.Call("Write", object{"file_path": "notes.md", "content": content}), scripted.Text("Written.")))
	term.press("go", enter)
	term.await("Write needs approval", "+ Paragraph 0.", "pgdn", "not Paragraph 11.")
	term.press(pageDown, pageDown, pageDown)
	term.await("+ Paragraph 11.", "not Paragraph 0.")
	term.press(down, enter)
	term.await("Written.", idle)
	assertOnce(t, term.leave(), "✓ Write notes.md", " 1 + Paragraph 0.", "23 + Paragraph 11.")
	assert.Contains(t, term.screen.Raw(), "\x1b[32mParagraph 0.")
}

func TestQuestions(t *testing.T) {
	options := []object{{"label": "Red", "description": "warm"}, {"label": "Green"}, {"label": "Blue"}}
	term, c, _ := chat(t, scripted.Sequence(scripted.Call("AskUserQuestion", object{"questions": []object{
		{"question": "Which one?", "options": options}, {"question": "Which ones?", "options": options, "multiSelect": true}, {"question": "Why?"},
	}}), scripted.Text("Noted.")))
	term.press("go", enter)
	term.await("Which one?", "1. Red: warm", "1 of 3")
	term.press(down, down, enter, " ", "3")
	term.await("[x] Red", "[ ] Green", "[x] Blue")
	term.press(enter, enter, "2 ", pasted("reasons"), enter)
	term.await("Which one? Green", "Which ones? Red, Blue", "Why? 2 reasons", "Noted.")
	assert.Contains(t, textsOf(c.Messages(), "tool")[0], `"selected":["Red","Blue"]`)
}

func TestLiveOutputAndBackgroundingACommand(t *testing.T) {
	term, c, _ := chat(t, scripted.Sequence(bash("echo $((6*7))nd; cat gate"), scripted.Text("Moved on."), scripted.Text("It ended.")), "--yolo")
	gate := filepath.Join(c.Dir, "gate")
	require.NoError(t, syscall.Mkfifo(gate, 0o600))
	term.press("go", enter)
	term.await("│ 42nd", "ctrl+b backgrounds")
	term.press(ctrlB)
	term.await("Moved on.", "1 in background")
	require.NoError(t, os.WriteFile(gate, []byte("open"), 0o600))
	term.await("It ended.", "not in background")
}

func TestSubAgentsAndWorkflowsAreLive(t *testing.T) {
	hold := make(chan struct{})
	term, _, _ := chat(t, scripted.Cast(map[string]scripted.Script{
		"*": scripted.Steps(
			scripted.Call("Delegate", object{"name": "scout", "task": "@asker", "background": false}),
			scripted.Call("WorkflowStart", object{"title": "Release", "nodes": []object{
				{"id": "build", "task": "@quick"}, {"id": "verify", "task": "@slow", "deps": []string{"build"}}, {"id": "ship", "task": "@quick", "deps": []string{"verify"}},
			}}),
			scripted.Text("Under way."),
		),
		"asker": scripted.Steps(bash("touch found"), scripted.Response{Text: "Scouted.", Hold: hold}),
		"slow":  scripted.Always(scripted.Response{Text: "Verified.", Hold: hold}),
		"quick": scripted.Always(scripted.Text("Done.")),
	}))
	term.press("go", enter)
	term.await("Sub-agent scout: Bash needs approval")
	term.press(down, enter)
	term.await("ctrl+b backgrounds", " scout  ", "not needs")
	term.press(ctrlB)
	term.await("Under way.", " scout  ", "Release  1 of 3 done", " verify  ", "○ ship")
	close(hold)
	term.await("│ Scouted.", "(Release): done", idle, "not ○ ship")
}

func TestEscapeLeavesAPromptBeforeItStopsTheTurn(t *testing.T) {
	term, c, _ := chat(t, scripted.Sequence(bash("touch risky")))
	term.press("go", enter)
	term.await("Press ↓")
	term.press(down, esc, "x")
	term.await("› x", "Press shift+tab")
	c.Await("waiting")
	term.press(esc)
	term.await("The turn was stopped.", "not needs approval")
}

func TestAPlanIsEditedInTheEditorBeforeItIsApproved(t *testing.T) {
	i, _ := daemon(t, scripted.Sequence(scripted.Call("ExitPlanMode", object{"plan": "Guess the size."}), scripted.Text("Finished.")))
	i.Env = append(i.Env, "VISUAL=sed -i.bak s/Guess/Measure/", "TMPDIR="+t.TempDir())
	term := open(t, i)
	c := term.conversation()
	term.press("/goal draft Ship it", enter)
	term.await("Goal (draft): Ship it")
	term.press("/plan the move", enter)
	term.await("Carry out this plan?", "Guess the size.")
	term.press(down, "2", enter)
	term.await("Measure the size.", "❯ 1. Approve")
	term.press(enter)
	term.await("Finished.", idle)
	assert.Contains(t, textsOf(c.Messages(), "tool")[0], "Measure the size.")
}
