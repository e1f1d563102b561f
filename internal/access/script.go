package access

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// A longer line is not parsed.
	longestLine = 128 << 10
	// Nesting multiplies text. Analysis gives up after producing this much.
	analysisBudget = 2 << 20
)

// part is one thing that a line does: a command, a redirection or an assignment.
type part struct {
	// text is its usual spelling, with single spaces and no needless quotes.
	text   string
	source string
	// aliases are the commands that it amounts to or would launch.
	aliases []string
	// words are a command's name and arguments.
	words []word
	// input is the file of a < redirection.
	input string
	// literal means that nothing in it is assigned or left to the shell to expand.
	literal bool
	// selfContained means that its text says all that it does, on any line.
	selfContained bool
	// opaque stands for a whole line that could not be analysed.
	opaque bool
}

// script is a shell line taken apart.
type script struct {
	parts []part
	// statements are the source of each list, pipeline and redirected command.
	statements []string
	// obscure means that it may run commands that are not among its parts.
	obscure      bool
	moves, loops bool

	source string
	fed    map[*syntax.CallExpr]bool // commands that are given their input
	budget *int
}

func analyze(line string) *script {
	budget := analysisBudget
	return analyzeWithin(line, &budget)
}

func analyzeWithin(line string, budget *int) *script {
	s := &script{source: line, budget: budget, fed: map[*syntax.CallExpr]bool{}}
	if !s.parse() {
		s.parts, s.obscure = append(s.parts, part{opaque: true}), true
		// The opaque part leads, so that it gives the reason.
		slices.Reverse(s.parts)
	}
	if len(s.parts) == 0 { // so that a rule about the tool still has something to match
		s.parts = []part{{text: strings.TrimSpace(line)}}
	}
	return s
}

func (s *script) parse() bool {
	if len(s.source) > longestLine || !s.spend(s.source) {
		return false
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash), syntax.KeepComments(true)).Parse(strings.NewReader(s.source), "")
	if err != nil {
		return false
	}
	// The parser and bash disagree about control characters, such as a carriage
	// return, and about a comment that ends in a backslash.
	agreed := !strings.ContainsFunc(s.source, func(c rune) bool { return c < ' ' && c != '\t' && c != '\n' })
	syntax.Walk(file, func(node syntax.Node) bool {
		if comment, ok := node.(*syntax.Comment); ok && strings.HasSuffix(strings.TrimSpace(comment.Text), `\`) {
			agreed = false
		}
		if *s.budget > 0 {
			s.visit(node)
		}
		return *s.budget > 0
	})
	return agreed && *s.budget > 0
}

func (s *script) spend(text string) bool {
	const overhead = 64
	*s.budget -= len(text) + overhead
	return *s.budget > 0
}

func (s *script) text(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(s.source))
	return s.source[min(int(node.Pos().Offset()), end):end]
}

func (s *script) add(p part) {
	s.spend(p.text)
	s.parts = append(s.parts, p)
}

// addSyntax records shell syntax that can set a variable, PATH included.
func (s *script) addSyntax(node syntax.Node) { s.add(part{text: s.text(node), source: s.text(node)}) }

func (s *script) visit(node syntax.Node) {
	switch node := node.(type) {
	case *syntax.Stmt:
		s.statement(node)
	case *syntax.CallExpr:
		s.call(node)
	case *syntax.Redirect:
		s.redirect(node)
	case *syntax.ForClause, *syntax.WhileClause, *syntax.FuncDecl:
		s.loops = true
		s.addSyntax(node)
	case *syntax.DeclClause, *syntax.LetClause, *syntax.TestClause, *syntax.ArithmCmd, *syntax.ArithmExp,
		*syntax.CaseClause, *syntax.CoprocClause:
		s.addSyntax(node)
	case *syntax.ExtGlob: // the parser does not look inside
		s.obscure = true
		s.addSyntax(node)
	case *syntax.ParamExp:
		if node.Exp != nil || node.Index != nil || node.Slice != nil || node.Excl {
			s.addSyntax(node)
		}
	}
}

func (s *script) statement(stmt *syntax.Stmt) {
	binary, isBinary := stmt.Cmd.(*syntax.BinaryCmd)
	if isBinary || len(stmt.Redirs) > 0 {
		if text := s.text(stmt); s.spend(text) {
			s.statements = append(s.statements, strings.Join(strings.Fields(strings.TrimRight(text, ";&")), " "))
		}
	}
	if isBinary && (binary.Op == syntax.Pipe || binary.Op == syntax.PipeAll) {
		s.feed(binary.Y)
	}
	if slices.ContainsFunc(stmt.Redirs, func(r *syntax.Redirect) bool { return r.Op.String()[0] == '<' }) {
		s.feed(stmt)
	}
}

func (s *script) feed(stmt *syntax.Stmt) {
	syntax.Walk(stmt, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok {
			s.fed[call] = true
		}
		return s.spend("")
	})
}

func (s *script) call(call *syntax.CallExpr) {
	p := part{source: s.text(call), literal: len(call.Assigns) == 0, selfContained: len(call.Args) > 0 && !s.fed[call]}
	var spelled []string
	for _, assign := range call.Assigns {
		spelled = append(spelled, s.text(assign))
		p.selfContained = p.selfContained && (assign.Value == nil || s.word(assign.Value).literal)
	}
	for _, arg := range call.Args {
		w := s.word(arg)
		p.words, spelled = append(p.words, w), append(spelled, w.spelling)
		p.literal = p.literal && w.literal
		p.selfContained = p.selfContained && !w.computed
	}
	p.text = strings.Join(spelled, " ")
	s.moves = s.moves || moves(p.words)
	p.aliases = s.unwrap(p.words)
	s.add(p)
}

func (s *script) redirect(r *syntax.Redirect) {
	target := s.word(r.Word)
	p := part{text: r.Op.String() + " " + target.spelling, source: s.text(r)}
	switch {
	case r.N != nil && !digits(r.N.Value): // {name}>file sets a variable
	case r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc:
		if r.Hdoc == nil || !s.word(r.Hdoc).computed {
			return
		}
	case !target.literal:
	case r.Op == syntax.WordHdoc, target.value == "/dev/null":
		return
	case (r.Op == syntax.DplIn || r.Op == syntax.DplOut) && (target.value == "-" || digits(target.value)):
		return
	case r.Op == syntax.RdrIn:
		p.input = target.value
	}
	s.add(p)
}

func digits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
