//go:build linux

package executor

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/plugins/sdk"
)

func TestIgnoringAgreesWithGit(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	git := func(arguments ...string) string {
		cmd := exec.CommandContext(t.Context(), "git", arguments...)
		cmd.Dir, cmd.Env = root, []string{"HOME=" + root, "GIT_CONFIG_NOSYSTEM=1"}
		output, err := cmd.Output()
		require.NoError(t, err)
		return string(output)
	}
	git("init")
	files := map[string]string{
		".git/info/exclude": "mine\n",
		".gitignore": "\uFEFF*.log\r\n!keep.log\r\n# comment\r\n/top\r\nbuild/\r\ndoc/*.txt\r\n**/gen/*.go\r\n" +
			"cache/**\r\n!cache/kept\r\na/**/z\r\n\\#hash\r\nspace  \r\n{x,y}\r\n[!a-c].tmp\r\n!build/kept\r\n",
		"sub/.gitignore": "!again.log\n/local\n",
	}
	for name := range strings.FieldsSeq(`a.log keep.log sub/b.log sub/again.log again.log top sub/top build/kept sub/build
		doc/a.txt doc/deep/a.txt sub/doc/a.txt gen/a.go sub/gen/a.go sub/gen/a.c cache/x cache/kept a/z a/b/c/z #hash space
		{x,y} x a.tmp d.tmp local sub/local sub/deep/local mine sub/mine .hidden`) {
		files[name] = ""
	}
	put(t, root, files)
	host := New(Scope{WorkDir: root, Roots: []string{root}})
	for _, dir := range []string{".", "sub", "doc"} {
		found, err := host.Glob(t.Context(), sdk.GlobQuery{Pattern: "**", Path: dir, Limit: 100})
		require.NoError(t, err)
		assert.ElementsMatch(t, strings.Fields(git("ls-files", "--others", "--exclude-standard", dir)), found.Paths)
	}
	found, err := host.Glob(t.Context(), sdk.GlobQuery{Pattern: "build/*", Limit: 100})
	require.NoError(t, err)
	assert.Equal(t, []string{"build/kept"}, found.Paths, "an ignored directory can be named")
}

func TestRipgrepChangesNoResult(t *testing.T) {
	t.Parallel()
	root, with := project(t)
	files := map[string]string{
		".gitignore": "ignored\n", "ignored": "needle", "-dash": "needle", "new\nline": "needle", "binary": "needle\x00\x01",
		"latin1": "caf\xe9 needle\r\n", "utf16": "\xff\xfen\x00e\x00e\x00d\x00l\x00e\x00", "bom": "\xef\xbb\xbfneedle",
		"bare16": "n\x00e\x00e\x00d\x00l\x00e\x00", "late-nul": strings.Repeat("hay\n", 3000) + "\x00\nneedle\n", "kelvin": "\u212Aelvin",
	}
	random, words := rand.New(rand.NewPCG(1, 2)), strings.Split("needle|NEEDLE|hay|café|x1|(a)|\n|\r\n|\n\n| |-v", "|")
	for i := range 2 * minRipgrepFiles {
		var text strings.Builder
		for range random.IntN(12) {
			text.WriteString(words[random.IntN(len(words))])
		}
		files[fmt.Sprintf("d%d/f%d.txt", i%3, i)] = text.String()
	}
	put(t, root, files)
	without := New(with.scope)
	without.ripgrep = filepath.Join(root, "absent")

	all, err := filepath.Glob(root + "/d?/*")
	require.NoError(t, err)
	require.Empty(t, with.candidates(t.Context(), all, []string{"nowhere"}), "ripgrep must be installed")

	for _, pattern := range []string{
		"needle", "^needle$", "café", `caf\w|caf.`, `hay|x\d`, `\(a\)`, "-v", "(?i)kelvin", `(hay)?x1`, `\bhay\b`, "^$", `needle\s+`, "hay|é",
	} {
		for _, query := range []sdk.GrepQuery{
			{Mode: sdk.GrepFiles}, {Mode: sdk.GrepCount, IgnoreCase: true}, {Mode: sdk.GrepContent, Context: 1}, {Mode: sdk.GrepContent, Multiline: true},
		} {
			query.Pattern, query.Limit = pattern, 1000
			fast, err := with.Grep(t.Context(), query)
			require.NoError(t, err)
			plain, err := without.Grep(t.Context(), query)
			require.NoError(t, err)
			assert.Equal(t, plain, fast, "%+v", query)
			assert.True(t, len(plain.Hits) > 0 || pattern == `needle\s+`, "%+v", query)
		}
	}
}

func TestCommandEnvironment(t *testing.T) {
	t.Parallel()
	kept := []string{
		"HOME=/home/a", "LC_ALL=C", "GOPATH=/go", "GOPRIVATE=example.test", "GOPROXY=https://example.test/@v,direct",
		"https_proxy=http://proxy.test:3128", "CARGO_HOME=/cargo", "GIT_AUTHOR_EMAIL=a@example.test",
	}
	dropped := []string{
		"ELOWEN_HOME=/x", "PGHOST=/x", "DATABASE_URL=postgres://db.test", "OPENAI_API_KEY=x", "GOOGLE_CLIENT_ID=x", "GOAUTH=x",
		"CARGO_REGISTRY_TOKEN=x", "npm_config__password=x", "UV_INDEX=https://a:b@example.test", "HTTP_PROXY=a:b@proxy.test",
		"GOPROXY=https://example.test,https://token@example.test", "PIP_INDEX_URL=https://example.test/?sig=x", "SSH_AUTH_SOCK=/x", "OTHER=x",
	}
	fixed := commandEnvironment(nil, "")
	assert.Equal(t, append(kept, "PATH=/mine"), commandEnvironment(append(dropped, kept...), "/mine")[len(fixed):])
}

func TestPDFNeedsPoppler(t *testing.T) {
	_, host := project(t)
	t.Setenv("PATH", os.DevNull)
	assert.ErrorContains(t, second(host.ReadPDF(t.Context(), "a.txt")), "install poppler-utils")
}
