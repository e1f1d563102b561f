package access

import (
	"path"
	"slices"
	"strings"
)

// unwrap lists the commands that words amount to: their own, without quotes or
// a directory, and whatever that one would launch. Where it has to guess, it
// lists too many, since an alias can only restrict.
func (s *script) unwrap(words []word) []string {
	if len(words) == 0 {
		return nil
	}
	name, args := path.Base(words[0].value), words[1:]
	aliases := []string{join(words[0].value, args), join(name, args)}
	if !s.spend(aliases[0]) {
		return aliases
	}
	s.obscure = s.obscure || !words[0].literal && words[0].value != "["
	switch name {
	case "sudo", "doas", "env", "command", "builtin", "exec", "nohup", "nice", "ionice", "time", "stdbuf",
		"setsid", "busybox", "strace", "unshare", "caffeinate":
		return append(aliases, s.launched(args, 0)...)
	case "timeout", "chroot", "flock", "taskset", "chrt":
		return append(aliases, s.launched(args, 1)...)
	case "xargs", "parallel":
		// Its input supplies further arguments.
		s.obscure = true
		return append(aliases, s.launched(args, 0)...)
	case "eval", "watch":
		return slices.Concat(aliases, s.nested(join("", args)), s.launched(args, 0))
	case "sh", "bash", "dash", "zsh", "ksh", "ash", "fish", "su", "runuser", "script", "trap", "alias", "source", ".":
		// The script may come from an argument, a pipe or a here-document.
		s.obscure = true
		for _, arg := range args {
			aliases = append(aliases, s.nested(arg.value)...)
		}
	case "find":
		return append(aliases, s.findActions(args)...)
	case "git":
		return append(aliases, join(name, gitSubcommand(args)))
	}
	return aliases
}

func join(name string, args []word) string {
	return strings.Join(append([]string{name}, values(args)...), " ")
}

// launched unwraps the command that follows a wrapper's options and its own
// operands. The word after an option may be that option's value or the command.
func (s *script) launched(args []word, operands int) (aliases []string) {
	afterOption := false
	for i, arg := range args {
		if *s.budget <= 0 {
			break
		}
		if strings.ContainsAny(arg.value, " \t\n") { // env -S, flock -c
			s.obscure = true
			aliases = append(aliases, s.nested(arg.value)...)
		}
		isOption := strings.HasPrefix(arg.value, "-")
		if !isOption && !strings.Contains(arg.value, "=") {
			aliases = append(aliases, s.unwrap(args[i:])...)
			if !afterOption {
				if operands--; operands < 0 {
					break
				}
			}
		}
		afterOption = isOption
	}
	return aliases
}

// nested lists the commands of a script that is given as text.
func (s *script) nested(text string) (aliases []string) {
	inner := analyzeWithin(text, s.budget)
	s.obscure = s.obscure || inner.obscure
	s.statements = append(s.statements, inner.statements...)
	for _, p := range inner.parts {
		aliases = append(append(aliases, p.text), p.aliases...)
	}
	return aliases
}

func (s *script) findActions(args []word) (aliases []string) {
	for i, arg := range args {
		if *s.budget > 0 && slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir"}, arg.value) {
			command := args[i+1:]
			if end := slices.IndexFunc(command, func(w word) bool { return w.value == ";" || w.value == "+" }); end >= 0 {
				command = command[:end]
			}
			aliases = append(aliases, s.unwrap(command)...)
		}
	}
	return aliases
}

// gitSubcommand skips git's own options.
func gitSubcommand(args []word) []word {
	for len(args) > 1 && strings.HasPrefix(args[0].value, "-") {
		if slices.Contains([]string{"-C", "-c", "--git-dir", "--work-tree", "--namespace"}, args[0].value) {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}

// moves reports whether a command can change the shell's working directory.
func moves(words []word) bool {
	return len(words) > 0 && (!words[0].literal ||
		slices.Contains([]string{"cd", "pushd", "popd", "eval", "source", ".", "builtin", "command", "trap"}, words[0].value))
}
