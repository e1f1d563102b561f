//go:build unix

package files_test

import (
	"flag"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/testkit/tooltest"
	"github.com/elowend/elowen/plugins/files"
	"github.com/elowend/elowen/plugins/sdk"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func change(old, with string) args {
	return args{"file_path": "f", "old_string": old, "new_string": with}
}

func withSeenFile(t *testing.T, content string) *tooltest.Host {
	h := tooltest.New(t, files.New())
	h.WriteFile("f", content)
	h.Succeed("Read", args{"file_path": "f", "limit": 1})
	return h
}

func TestEditKeepsTheFilesForm(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ before, old, with, after string }{
		"CRLF":              {"a\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", "x\r\ny\r\nz\r\nc\r\n"},
		"CRLF in arguments": {"a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n"},
		"from a line's end": {"a\r\nb\r\n", "\nb", "", "a\r\n"},
		"mixed, in a line":  {"a\nb\r\nc\n", "b", "x\ny", "a\nx\r\ny\r\nc\n"},
		"mixed, across":     {"a\nb\r\nc\n", "a\nb\nc", "a\nx\nc", "a\nx\r\nc\n"},
		"lone CR":           {"a\rb\r", "a\nb", "x\ny\nz", "x\ry\rz\r"},
		"CR inside a line":  {"a\rb\r\r\nc\n", "\nc", "\nx", "a\rb\r\r\nx\n"},
		"no final newline":  {"a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		"BOM":               {"\xEF\xBB\xBFa\n", "a", "b", "\xEF\xBB\xBFb\n"},
		"Latin-1":           {"\xE9t\xE9 \x81\n", "té", "ü€", "\xE9\xFC\x80 \x81\n"},
		"stray byte":        {"ž \xFF a\n", "a", "é", "ž \xFF é\n"},
		"UTF-16, damaged":   {"\xFF\xFE\x00\xD8a\x00\r\x00\n\x00!", "a", "é\n", "\xFF\xFE\x00\xD8\xE9\x00\r\x00\n\x00\r\x00\n\x00!"},
		"dollar signs":      {"a\n", "a", "$1 $& \\0", "$1 $& \\0\n"},
	} {
		h := withSeenFile(t, test.before)
		h.Succeed("Edit", change(test.old, test.with))
		assert.Equal(t, test.after, h.ReadFile("f"), name)
	}
}

func TestEditReturnsASmallDiff(t *testing.T) {
	t.Parallel()
	h := withSeenFile(t, "a\r\nb\r\n")
	assert.Equal(t, "Edited f (1 replacement).\n--- f\n+++ f\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n", h.Succeed("Edit", change("b", "c")))

	h = withSeenFile(t, strings.Repeat("old\n", 50_000))
	text := h.Succeed("Edit", args{"file_path": "f", "old_string": "old", "new_string": "new", "replace_all": true})
	assert.Contains(t, text, "50000 replacements")
	assert.Less(t, len(text), 4100)
	assert.Equal(t, strings.Repeat("new\n", 50_000), h.ReadFile("f"))
}

func TestARefusedEditChangesNothing(t *testing.T) {
	t.Parallel()
	const content = "caf\xE9\n\tone two\naaa two\n"
	h := withSeenFile(t, content)
	for want, edit := range map[string]args{
		"was not found":                   change("three", "x"),
		"only with different whitespace":  change("    one two", "x"),
		"occurs 2 times, first on line 2": change("two", "x"),
		"occurs 2 times, first on line 3": change("aa", "x"),
		"old_string is empty":             change("", "x"),
		"are the same":                    change("one", "one"),
		"Latin-1, which has no 'ř'":       change("one", "tři"),
		"over the limit":                  change("one", strings.Repeat("x", 17<<20)),
	} {
		assert.Contains(t, h.Fail("Edit", edit), want)
	}
	assert.Equal(t, content, h.ReadFile("f"))
}

func TestReadGuard(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, files.New())
	overwrite := args{"file_path": "f", "content": "mine"}
	h.WriteFile("f", "one")
	assert.Contains(t, h.Fail("Write", overwrite), "has not been read")
	assert.Contains(t, h.Fail("Edit", change("one", "x")), "has not been read")

	h.Succeed("Read", named("f"))
	info, err := os.Stat(h.Path("f"))
	require.NoError(t, err)
	h.WriteFile("f", "two")
	require.NoError(t, os.Chtimes(h.Path("f"), info.ModTime(), info.ModTime()))
	assert.Contains(t, h.Fail("Write", overwrite), "changed since it was read")
	assert.Contains(t, h.Fail("Edit", change("two", "x")), "changed since it was read")

	h.Succeed("Read", named(h.Path("f")))
	restarted := tooltest.New(t, files.New())
	restarted.Scope, restarted.Remembered = h.Scope, h.Remembered
	restarted.Succeed("Edit", change("two", "three"))
	restarted.Succeed("Write", overwrite)
	restarted.Succeed("Edit", change("mine", "ours"))
	assert.Equal(t, "ours", h.ReadFile("f"))
}

func TestWriteIsAtomicAndKeepsModeAndSymlink(t *testing.T) {
	t.Parallel()
	h := withSeenFile(t, "old")
	require.NoError(t, os.Chmod(h.Path("f"), 0o751))
	require.NoError(t, os.Symlink("f", h.Path("link")))
	reader, err := os.Open(h.Path("f"))
	require.NoError(t, err)
	defer reader.Close()

	assert.Equal(t, "Replaced link (5 bytes).", h.Succeed("Write", args{"file_path": "link", "content": "new\r\n"}))
	assert.Equal(t, "f (5 bytes)\nlink -> f\n", h.Succeed("ListDir", args{"path": "."}))
	info, err := os.Stat(h.Path("f"))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o751), info.Mode())
	before, err := io.ReadAll(reader)
	require.NoError(t, err)
	assert.Equal(t, "old", string(before), "a reader never sees a half-written file")
}

func TestWriteCreates(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, files.New())
	require.NoError(t, os.Symlink("a/b/c", h.Path("f")))
	assert.Equal(t, "Created f (1 byte).", h.Succeed("Write", args{"file_path": "f", "content": "x"}))
	h.Succeed("Edit", change("x", "y"))
	assert.Equal(t, "y", h.ReadFile("a/b/c"))
	assert.Contains(t, h.Fail("Write", args{"file_path": "../out", "content": "x"}), "outside the directories")
}

func TestIntents(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, files.New())
	reads, edits := sdk.Intent{Effect: sdk.EffectRead, Path: "f"}, sdk.Intent{Effect: sdk.EffectEdit, Path: "f"}
	assert.Equal(t, reads, h.Intent("Read", named("f")))
	assert.Equal(t, reads, h.Intent("Glob", args{"pattern": "*", "path": "f"}))
	assert.Equal(t, reads, h.Intent("Grep", args{"pattern": "a", "path": "f"}))
	assert.Equal(t, reads, h.Intent("ListDir", args{"path": "f"}))
	assert.Equal(t, edits, h.Intent("Write", args{"file_path": "f", "content": ""}))
	assert.Equal(t, edits, h.Intent("Edit", change("a", "b")))
}
