//go:build unix

package files_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/testkit/tooltest"
	"github.com/elowend/elowen/plugins/files"
)

func TestGlobReturnsTheNewestHundred(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, files.New())
	const count = 250
	for age := range count {
		name, modified := fmt.Sprintf("src/%d.go", age), time.Unix(int64(1e9-age), 0)
		h.WriteFile(name, "")
		require.NoError(t, os.Chtimes(h.Path(name), modified, modified))
	}
	var want string
	for age := range 100 {
		want += fmt.Sprintf("src/%d.go\n", age)
	}
	assert.Equal(t, want+"[The newest 100 of 250 files. Narrow the pattern or path.]", h.Succeed("Glob", args{"pattern": "**/*.go"}))
	for _, query := range []args{
		{"pattern": "{1,2}.go", "path": "src"}, {"pattern": "./src/[12].go"}, {"pattern": "*/[12].*"}, {"pattern": h.Path("src/[12].go")},
	} {
		assert.Equal(t, "src/1.go\nsrc/2.go\n", h.Succeed("Glob", query), query)
	}
	assert.Equal(t, "No files match.", h.Succeed("Glob", args{"pattern": "*.go"}))
	assert.Equal(t, "No files match.", h.Succeed("Glob", args{"pattern": "absent/*"}))
	assert.Contains(t, h.Fail("Glob", args{"pattern": "*", "path": "absent"}), "no such file")
	assert.Contains(t, h.Fail("Glob", args{"pattern": "[a"}), "not a valid glob")
}

func TestGrep(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, files.New())
	h.WriteFile("a.go", "hit\r\n2\r\n3\r\n4\r\nhit hit\r\nHIT")
	h.WriteFile("sub/b.md", "caf\xE9 hit\n")
	h.WriteFile("ignored.go", "hit\n")
	h.WriteFile("binary", "hit\x00\x01")
	h.WriteFile(".gitignore", "ignored.*\n")
	for _, test := range []struct {
		query args
		want  string
	}{
		{args{}, "a.go\nsub/b.md\n"},
		{args{"output_mode": "count", "ignore_case": true}, "a.go:3\nsub/b.md:1\n"},
		{args{"output_mode": "content", "pattern": "^hit$|café"}, "a.go:1:hit\nsub/b.md:1:café hit\n"},
		{args{"output_mode": "content", "context": 1, "path": "a.go"}, "a.go:1:hit\na.go-2-2\n--\na.go-4-4\na.go:5:hit hit\na.go-6-HIT\n"},
		{args{"output_mode": "content", "pattern": `2.3\n`, "multiline": true}, "a.go:2:2\na.go:3:3\n"},
		{args{"output_mode": "content", "offset": 1, "head_limit": 1}, "a.go:5:hit hit\n[There are more results. Continue with offset=2.]\n"},
		{args{"offset": 2}, "No matches after offset 2.\n"},
		{args{"pattern": `2\s3`}, "No matches.\n"},
		{args{"glob": "*.{md,txt}"}, "sub/b.md\n"},
		{args{"glob": "!sub/**"}, "a.go\n"},
		{args{"path": "ignored.go"}, "ignored.go\n"},
	} {
		if test.query["pattern"] == nil {
			test.query["pattern"] = "hit"
		}
		assert.Equal(t, test.want, h.Succeed("Grep", test.query), test.query)
	}
	assert.Contains(t, h.Fail("Grep", args{"pattern": "f("}), "missing closing )")
	assert.Contains(t, h.Fail("Grep", args{"pattern": "hit", "path": "binary"}), "is a binary file")
}

func TestGrepShowsTheMatchInALongLine(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, files.New())
	h.WriteFile("min.js", strings.Repeat("é", 150_000)+"needle"+strings.Repeat("é", 1<<20))
	text := h.Succeed("Grep", args{"pattern": "needle", "output_mode": "content"})
	assert.Contains(t, text, "éneedleé")
	assert.Less(t, len(text), 600)
	assert.Contains(t, h.Succeed("Grep", args{"pattern": "needle", "multiline": true}), "[Not searched: 1 file, too large")
}

func TestListDir(t *testing.T) {
	t.Parallel()
	h := tooltest.New(t, files.New())
	assert.Equal(t, "[The directory is empty.]", h.Succeed("ListDir", args{"path": "."}))
	h.WriteFile("dir/x", "")
	h.WriteFile("two\nlines", "x")
	assert.Equal(t, "dir/\n\"two\\nlines\" (1 byte)\n", h.Succeed("ListDir", args{"path": "."}))
}
