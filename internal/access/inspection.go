package access

import (
	"slices"
	"strings"
)

// reads is what an inspection command would look at.
type reads struct {
	paths []string
	// descends means that it also looks at everything below them.
	descends bool
}

// inspection says what a command would read, if reading is all that it does.
// Only the options listed here pass. Those that write, launch a program, follow
// symlinks or take file names from a file are left out on purpose.
func inspection(name string, args []string) (reads, bool) {
	switch name {
	case "echo", "true", "false", "pwd", "whoami", "id", "uname", "basename", "dirname", "tr":
		return reads{}, true
	case "which":
		return reads{}, !slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "/") })
	case "date":
		return reads{}, !slices.ContainsFunc(args, func(arg string) bool { return arg != "-u" && !strings.HasPrefix(arg, "+") })
	case "cat":
		return options{flags: "AbeEnstTv", long: "number"}.files(args)
	case "head", "tail":
		return options{flags: "qv0123456789", valued: "cn", long: "bytes= lines="}.files(args)
	case "wc":
		return options{flags: "clLmw", long: "bytes chars lines words"}.files(args)
	case "nl":
		return options{valued: "bnsvw"}.files(args)
	case "cut":
		return options{flags: "s", valued: "bcdf"}.files(args)
	case "sort":
		return options{flags: "bdfghnrsuV", valued: "kt"}.files(args)
	case "stat":
		return options{valued: "c", long: "format="}.files(args)
	case "cmp", "realpath", "readlink", "file", "md5sum", "sha1sum", "sha256sum":
		return options{}.files(args)
	case "uniq": // a second operand is its output
		a, ok := options{flags: "cdiu"}.parse(args)
		return a.reads(false), ok && (len(a.operands) == 0 || len(a.operands) == 1 && a.operands[0] == args[len(args)-1])
	case "ls":
		a, ok := options{flags: "1aAdFghilnopRrsSt", long: "all color group-directories-first human-readable"}.parse(args)
		return a.orHere().reads(a.has("R")), ok
	case "du":
		a, ok := options{flags: "achkms", valued: "d", long: "max-depth="}.parse(args)
		return a.orHere().reads(true), ok
	case "grep", "egrep", "fgrep":
		a, ok := options{flags: "abcEFhHiIlLnoPqrsvwx0123456789", valued: "ABCem",
			long: "color count exclude= exclude-dir= ignore-case include= line-number"}.parse(args)
		return a.search(a.has("r")), ok
	case "rg":
		a, ok := options{flags: "cFHiIlnNoPqsSuUvwx", valued: "ABCegmtT",
			long: "color= count files files-with-matches glob= hidden ignore-case line-number no-heading no-ignore type="}.parse(args)
		return a.search(true), ok
	case "sed":
		return sedReads(args)
	case "find":
		return findReads(args)
	case "git":
		return gitReads(args)
	}
	return reads{}, false
}

// sedReads knows only the printing of a range of lines: sed -n 10,20p FILE.
func sedReads(args []string) (reads, bool) {
	if len(args) < 2 || args[0] != "-n" {
		return reads{}, false
	}
	lines, prints := strings.CutSuffix(args[1], "p")
	r, ok := options{}.files(args[2:])
	return r, ok && prints && strings.Trim(lines, "0123456789,$") == ""
}

func findReads(args []string) (reads, bool) {
	var a arguments
	for len(args) > 0 && !strings.HasPrefix(args[0], "-") && args[0] != "(" && args[0] != "!" {
		a.operands, args = append(a.operands, args[0]), args[1:]
	}
	for i := 0; i < len(args); i++ {
		switch args[i] {
		case "(", ")", "!", "-a", "-and", "-o", "-or", "-not", "-empty", "-print", "-print0", "-prune":
		case "-name", "-iname", "-path", "-ipath", "-regex", "-type", "-maxdepth", "-mindepth", "-size", "-mtime", "-mmin":
			i++
		default:
			return reads{}, false
		}
	}
	return a.orHere().reads(true), true
}

func gitReads(args []string) (reads, bool) {
	if len(args) > 0 && args[0] == "--no-pager" {
		args = args[1:]
	}
	if len(args) == 0 {
		return reads{}, false
	}
	var o options
	switch args[0] {
	case "status":
		o = options{flags: "bs", long: "branch porcelain short untracked-files"}
	case "diff", "log", "show":
		o = options{flags: "psUw0123456789", valued: "n", long: "all author= cached color date= decorate follow format graph " +
			"grep= max-count= name-only name-status no-color no-merges numstat oneline pretty reverse shortstat since= staged stat until="}
	case "blame":
		o = options{flags: "sw", valued: "L"}
	case "ls-files":
		o = options{flags: "cdm"}
	case "rev-parse":
		o = options{long: "abbrev-ref is-inside-work-tree short show-toplevel verify"}
	case "branch", "remote", "tag": // an operand would change something
		a, ok := options{flags: "arv", long: "list show-current"}.parse(args[1:])
		return reads{paths: []string{"."}}, ok && len(a.operands) == 0
	default:
		return reads{}, false
	}
	a, ok := o.parse(args[1:])
	for _, operand := range a.operands {
		if revision, file, found := strings.Cut(operand, ":"); found {
			ok = ok && revision != "" // not a pathspec from the repository's top
			a.operands = append(a.operands, file)
		}
	}
	a.operands = append(a.operands, ".")
	// Given two directories, diff compares them whether they are tracked or not.
	return a.reads(args[0] == "diff" && len(a.operands) > 2), ok
}
