package hooks_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/plugins/sdk/plugintest"
)

func TestMain(m *testing.M) { plugintest.Main(m) }

type args = map[string]any

func TestHooksVetoFormatAndSeeTextAsText(t *testing.T) {
	t.Parallel()
	host := plugintest.Start(t)
	host.Configure("hooks", args{"hooks": "\uFEFF" + strings.ReplaceAll(`# ours
- on: beforeCall
  tools: [bash]
  run: '! grep -q "push --force" <<< "$ELOWEN_COMMAND" || { echo no force; exit 1; }'
- {on: beforeCall, tools: [Glob], run: sleep 60, seconds: 0.05}
- on: afterCall
  tools: ["Wr*"]
  run: |
    echo formatted > "$ELOWEN_PATH" # a comment
    wc -c
- {on: beforeTurn, run: 'echo "$ELOWEN_ACCOUNT said $(cat)"'}
- {on: afterTurn, run: 'echo "$ELOWEN_OUTCOME $(cat)" >> turns'}
`, "\n", "\r\n")})
	content := func(name string) string {
		data, err := os.ReadFile(filepath.Join(host.Dir, name))
		require.NoError(t, err)
		return string(data)
	}

	assert.Contains(t, host.Say("it's $(touch injected)").Input, "admin said it's $(touch injected)")
	assert.Equal(t, plugintest.Result{Text: "not run, because a hook of the plugin hooks refused: no force", IsError: true},
		host.Call("Bash", args{"command": "touch pushed # push --force"}))
	assert.Contains(t, host.Call("Glob", args{"pattern": "*"}).Text, "took more than 50ms")
	const hostile = "-x'; touch injected; '"
	assert.Regexp(t, `\n\n3000\d\d$`, host.Call("Write", args{"file_path": hostile, "content": strings.Repeat("'", 300_000)}).Text)
	assert.Equal(t, "formatted\n", content(hostile))
	assert.NoFileExists(t, filepath.Join(host.Dir, "injected"))
	assert.NoFileExists(t, filepath.Join(host.Dir, "pushed"))
	assert.True(t, strings.HasPrefix(content("turns"), "done Done.\n"))
}

func TestAMisspeltHookIsRefused(t *testing.T) {
	t.Parallel()
	i := instance.New(t).StartInProcess()
	for text, cause := range map[string]string{
		"- {on: beforeCall, tool: Bash, run: x}": "field tool not found", "- {on: always, run: x}": `not "always"`, "- {on: afterTurn}": "hook 1: run is missing", "on: x": "line 1",
	} {
		assert.Contains(t, i.Refused(http.MethodPatch, "/settings/plugins/hooks", args{"revision": 1, "values": args{"hooks": text}}).Detail, cause)
	}
}

func TestMarkdownFilesAreSlashCommands(t *testing.T) {
	t.Parallel()
	host := plugintest.Start(t)
	for path, text := range map[string]string{
		".claude/commands/Fix Issue.MD":     "\uFEFF---\r\nDescription: Fix it: all of it\r\nargument-hint: [number] [why]\r\nmodel: any\r\n---\r\nFix $ARGUMENTS now.\r\n",
		".elowen/commands/broken.md":        "---\ntools: [\n---\nText.",
		".elowen/commands/clear.md":         "Not the real one.",
		"../plugins/hooks/commands/tidy.md": "# Tidy up",
	} {
		path = filepath.Join(host.Dir, path)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	help := host.Command("/help")
	assert.Contains(t, help, "/fix-issue [number] [why]: Fix it: all of it")
	assert.Contains(t, help, "/broken [text]: Its file cannot be used: its front matter cannot be read")
	assert.NotContains(t, help, "Not the real one")

	host.Command("/fix-issue 12 $ARGUMENTS")
	host.Command("/tidy the docs")
	var messages contract.List[contract.Message]
	host.Request(http.MethodGet, "/conversations/"+host.ConversationID+"/messages", nil, &messages)
	assert.Equal(t, [2]string{"Fix 12 $ARGUMENTS now.", "# Tidy up\n\nthe docs"}, [2]string{messages.Items[0].Text, messages.Items[2].Text})
}
