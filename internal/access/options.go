package access

import (
	"slices"
	"strings"
)

// options are the harmless options of a command.
type options struct {
	// flags and valued hold the letters of short options.
	flags, valued string
	// long holds names between spaces. One that needs a value ends in "=".
	long string
}

type arguments struct {
	given    []string
	operands []string
	// values are those of options that stand as words of their own. A program
	// that stops reading options at its first operand takes them for files.
	values []string
}

func (o options) files(args []string) (reads, bool) {
	a, ok := o.parse(args)
	return a.reads(false), ok
}

// parse fails on any option that is not listed.
func (o options) parse(args []string) (a arguments, ok bool) {
	for i := 0; i < len(args); i++ {
		arg, needsValue := args[i], false
		switch {
		case arg == "--":
			a.operands = append(a.operands, args[i+1:]...)
			return a, true
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			a.operands = append(a.operands, arg)
			continue
		case strings.HasPrefix(arg, "--"):
			needsValue, ok = o.parseLong(&a, arg[2:])
		default:
			needsValue, ok = o.parseShort(&a, arg[1:])
		}
		if !ok {
			return a, false
		}
		if needsValue {
			if i++; i == len(args) || strings.HasPrefix(args[i], "--") {
				return a, false
			}
			a.values = append(a.values, args[i])
		}
	}
	return a, true
}

func (o options) parseLong(a *arguments, arg string) (needsValue, ok bool) {
	name, _, attached := strings.Cut(arg, "=")
	a.given = append(a.given, name)
	known := strings.Fields(o.long)
	valued := slices.Contains(known, name+"=")
	return valued && !attached, valued || slices.Contains(known, name)
}

func (o options) parseShort(a *arguments, letters string) (needsValue, ok bool) {
	for i, letter := range letters {
		a.given = append(a.given, string(letter))
		if strings.ContainsRune(o.valued, letter) {
			return i == len(letters)-1, true
		}
		if !strings.ContainsRune(o.flags, letter) {
			return false, false
		}
	}
	return false, true
}

func (a arguments) has(option string) bool { return slices.Contains(a.given, option) }

// orHere is for a command that works on the current directory by default.
func (a arguments) orHere() arguments {
	if len(a.operands) == 0 {
		a.operands = []string{"."}
	}
	return a
}

func (a arguments) reads(descends bool) reads {
	return reads{paths: slices.Concat(a.operands, a.values), descends: descends}
}

// search is for a command whose first operand is usually a pattern.
func (a arguments) search(descends bool) reads {
	if len(a.operands) > 0 && !a.has("e") && !a.has("files") {
		a.operands = a.operands[1:]
	}
	if descends {
		a = a.orHere()
	}
	return a.reads(descends)
}
