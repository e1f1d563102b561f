package access_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/access"
	"github.com/elowend/elowen/plugins/sdk"
)

func TestInspectionIsAllowed(t *testing.T) {
	t.Parallel()
	expect(t, authority(), access.Allow,
		"ls", "ls -la src", "pwd", "cat a.go 'b c.go' /p/d", `c"a"t a\ b`, "cat '*'", "head -n 5 a", "tail -20 a",
		"cat a | grep -n /etc/passwd | sort -u | uniq -c | wc -l", "ls && pwd; echo done || true", "(ls)", "ls # note",
		"grep -rn 'a.*b$' src", "rg -g '*.go' foo src", "find src -name '*.go' -not -path '*/x/*'", "sed -n '1,20p' a",
		"git status --short", "git log --oneline -5", "git diff HEAD~1", "git show HEAD:a.go", "git branch -a",
		"ls 2>&1", "ls 2>/dev/null", "wc -l < a", "cat <<'E'\n$HOME\nE", "cat <<< text", "cd src && ls", "cd src && cat a.go",
	)
}

func TestEverythingElseAsks(t *testing.T) {
	t.Parallel()
	for name, commands := range map[string][]string{
		"other programs": {"rm a", "go test ./...", "./ls", "/tmp/cat a", "sudo ls", "env", "sh -c ls", "", "# only"},
		"strictest part": {"ls; rm a", "ls && rm a", "ls | tee a", "ls & rm a", "ls\nrm a", "if ls; then rm a; fi", "time rm a"},
		"substitutions":  {"echo $(rm a)", "echo `rm a`", "cat <(rm a)", "cat $(echo a)", "cat <<E\n$(rm a)\nE", "cat <<E\n$KEY\nE"},
		"expansions":     {"cat $F", `cat "$F"`, "echo $KEY", "cat *", "cat a?", "cat [a]", "cat ~/a", "cat {a,/etc/x}", `cat $'\x2fetc'`, "cat @(a)"},
		"assignments": {"PATH=. ls", "PATH=.; ls", "export PATH=.", "for PATH in .; do ls; done", "ls() { pwd; }", "((a=1))",
			"[[ -v a ]]", "ls {PATH}>/dev/null", "printf -v PATH ."},
		"redirections": {"ls > a", "ls >> a", "ls &> a", "ls >& a", "ls >| a", "cat <> a", "> a", "cat < /etc/passwd", "cat < $F", "{ ls; } > a"},
		"paths": {"cat /etc/passwd", "cat ../a", "ls /", "cat out/passwd", "cat out/../a", "cat home/keys/k", "cat -- /etc/x",
			"grep -e x /etc/x", "grep /etc/x -e x", "head a -n /etc/x", "rg --files /etc", "git show HEAD:../a", "git diff /etc/x a", "git log :/a"},
		"directories": {"cd", "cd -", "cd /etc", "cd out && ls", "cd src && cat escape/x", "cd home; cat keys/k", "cd $D && ls", "cd src/.."},
		"descent":     {"grep -r x", "grep -r x .", "rg x", "rg x home", "find", "ls -R", "du", "git diff home src", "grep -R x src", "rg -L x src"},
		"options": {"find src -exec rm {} +", "find src -delete", "find src -fprint a", "find -L src", "sort -o a b", "sort -uo a b",
			"sort --compress-program=sh a", "uniq a b", "uniq a -c", "rg --pre sh x src", "rg -z x src", "grep -f /etc/x a", "wc --files0-from=a",
			"sed -i s/a/b/ a", "sed -n '1e rm a' a", "sed -n 'w a;1p' a", "sed -n 1p a -i", "date -s now", "date 0101", "tail -f a", "file -C",
			"git -c core.pager=sh log", "git diff --output=a", "git diff --ext-diff", "git log --format --output=a", "git branch new",
			"git branch -D a", "git tag v1", "git remote add a b", "git push", "git"},
		"unparsed": {"ls 'a", "ls )", "ls\r#; rm a", "ls # \\\nrm a", "l\x00s", "echo " + strings.Repeat("a", 1<<20),
			strings.Repeat("echo $(", 10000) + strings.Repeat(")", 10000)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expect(t, authority(), access.Ask, commands...)
		})
	}
}

func TestPathsStartAtTheCommandsDirectory(t *testing.T) {
	t.Parallel()
	in := func(dir, command string, guard access.Guard) access.Action {
		return authority().Decide(t.Context(), "Bash", sdk.Intent{Effect: sdk.EffectCommand, Path: dir, Command: command}, guard).Action
	}
	assert.Equal(t, access.Allow, in("src", "cat ../a", project{}))
	assert.Equal(t, access.Allow, in("/p/src", "rg x", project{}))
	assert.Equal(t, access.Ask, in("home", "cat keys/k", project{}))
	assert.Equal(t, access.Ask, in("/etc", "ls", project{}))
	assert.Equal(t, access.Ask, in("", "ls", nil))

	expect(t, access.Authority{Tools: []string{"*"}}, access.Ask, "rg x src")
	expect(t, authority(bash(access.Allow, "cd *")), access.Ask, "cd /etc && cat passwd")
	expect(t, authority(bash(access.Allow, "while *")), access.Ask, "while true; do cat keys/k; cd home; done")
}

func TestAllowRulesCoverOneCommand(t *testing.T) {
	t.Parallel()
	a := authority(bash(access.Allow, "go test *"), bash(access.Allow, `rm \*.o`), bash(access.Allow, "> log?"))
	expect(t, a, access.Allow, "go test", "go  'test' ./...", "go test $PKG | head", "rm *.o", "go test >log1")
	expect(t, a, access.Ask, "go testify", "go test; rm a", "go test $(rm a)", "go test > a", "X=1 go test", "./go test",
		"sudo go test", "go test 'a", "rm a.o", "go test ${PATH:=.}", "'go test' a")
}

func TestLastMatchWins(t *testing.T) {
	t.Parallel()
	a := authority(bash(access.Deny, ""), bash(access.Allow, "git *"), bash(access.Ask, "git push *"), bash(access.Allow, "./build.sh"))
	expect(t, a, access.Allow, "git commit -m x", "./build.sh && git add .")
	expect(t, a, access.Ask, "git push", "git -C a push")
	expect(t, a, access.Deny, "ls", "git status; ls", "git 'a", "")

	a = authority(bash(access.Deny, "git *"), bash(access.Allow, "git status"))
	expect(t, a, access.Allow, "git status && ls")
	expect(t, a, access.Deny, "git log")
}

func TestNothingOverridesADeny(t *testing.T) {
	t.Parallel()
	a := authority(bash(access.Allow, "*"), bash(access.Deny, "rm *"), bash(access.Deny, "git push *"),
		bash(access.Deny, "curl * | sh"), bash(access.Deny, "> /etc/*"), bash(access.Allow, "sudo *"))
	a.Yolo = true
	expect(t, a, access.Deny,
		"rm", "rm a", "ls; rm a", "echo $(rm a)", "cat <<E\n`rm a`\nE", "f() { rm a; }", "X=$(rm a)", "echo ${a:-$(rm a)}",
		"/bin/rm a", `\rm a`, `"r"m a`, `$'\x72m' a`, "r\\\nm a", "X=1 rm a", "{rm,a}",
		"env rm a", "env -i X=1 rm a", "env -S 'rm a'", "sudo -u me nice -n 5 rm a", "timeout -s KILL 5 rm a", "command rm a",
		"ls | xargs rm", "xargs -n 1 /bin/rm", "find . -exec rm {} ';'", "sh -c 'rm a'", `bash -lc "sudo sh -c 'ls; rm a'"`,
		"eval rm a", "eval 'r''m a'", "trap 'rm a' EXIT", "echo rm a | sh", `printf 'ls\nrm a' | bash`, "bash <<E\nrm a\nE", "x=rm; $x a",
		"rm 'a", "ls; /bin/rm a )", "rm a\r\n", "rm a "+strings.Repeat("b ", 1<<18), strings.Repeat("sudo -a ", 5000)+"rm a",
		"git  'push'", "git -C a -c b=c push", "echo push | xargs git push", "ls && curl a  | sh", "sh -c 'curl a | sh'", "echo >/etc/a",
	)
	expect(t, a, access.Allow, "rmdir a", "echo rm a", "git commit -m 'rm a'", "sudo grep rm a", "git pull", "curl a | wc", "ls 'a")
}

func TestAlwaysIsNarrow(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		command string
		saved   []string
		still   string
	}{
		{"go  test ./...", []string{"go test ./..."}, "go test -exec sh ./..."},
		{"ls && make && go vet | head && make", []string{"make", "go vet"}, "make clean"},
		{"rm *", []string{`rm \*`}, "rm -rf a"},
		{"rm '*'", []string{`rm '\*'`}, "rm *"},
		{"echo a >> log", []string{"echo a >> log"}, "echo b >> log"},
		{"cd src && rm -r a", []string{"cd src && rm -r a"}, "rm -r a"},
		{"echo ls | sh", []string{"echo ls | sh"}, "echo rm a | sh"},
		{"python3 <<E\n1\nE", []string{"python3 <<E\n1\nE"}, "python3 <<E\n2\nE"},
		{"rm $(cat list)", []string{"rm $(cat list)"}, "rm $(cat other)"},
		{"ls 'a", []string{"ls 'a"}, "ls 'b"},
	} {
		always := run(authority(), c.command).Always
		var saved []string
		for _, rule := range always {
			saved = append(saved, rule.Command)
		}
		assert.Equal(t, c.saved, saved)
		expect(t, authority(always...), access.Allow, c.command)
		expect(t, authority(always...), access.Ask, c.still)
	}
	assert.Empty(t, run(authority(), "").Always)
	assert.Empty(t, run(authority(), "rm "+strings.Repeat("a", 5000)).Always)
}

func FuzzCommand(f *testing.F) {
	for _, seed := range []string{"ls -la", "cd src && cat a | sort > b", `sudo sh -c "rm $(ls)"`, "cat <<E\n$a\nE", "a=(1 2) b ${c:-d}", "ls 'a", "`a \\`b\\``"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, command string) {
		for _, a := range []access.Authority{authority(), authority(bash(access.Ask, "*a*"))} {
			verdict := run(a, command)
			require.NotEqual(t, access.Deny, verdict.Action)
			if len(verdict.Always) > 0 {
				a.Rules = append(a.Rules, verdict.Always...)
				require.Equal(t, access.Allow, run(a, command).Action, "always must settle the question")
				require.Equal(t, access.Ask, run(a, "never-seen-program").Action, "always must allow nothing else")
			}
		}
		denying := authority(bash(access.Deny, "rm *"))
		denying.Yolo = true
		require.Equal(t, access.Deny, run(denying, "rm a\n"+command).Action)
		require.Equal(t, access.Deny, run(authority(bash(access.Deny, "")), command).Action)
	})
}
