package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/elowend/elowen/plugins/sdk"
)

const (
	askPatience = time.Minute
	maxLines    = 200
)

type input struct {
	Operation string `json:"operation" enum:"diagnostics,definition,references,hover,symbols"`
	FilePath  string `json:"file_path"`
	Line      int    `json:"line,omitempty" jsonschema:"From 1. For definition, references and hover."`
	Symbol    string `json:"symbol,omitempty" jsonschema:"The name on that line. For symbols, a name to find in the whole project."`
}

func (in input) needsPosition() bool {
	return in.Operation != "diagnostics" && in.Operation != "symbols"
}

func (in input) Validate() error {
	if in.needsPosition() && (in.Line < 1 || in.Symbol == "") {
		return fmt.Errorf("%s needs a line, and the symbol that is on it", in.Operation)
	}
	return nil
}

func (in input) Intent(sdk.Call) sdk.Intent {
	return sdk.Intent{Effect: sdk.EffectRead, Path: in.FilePath}
}

func (p *plugin) tool() sdk.Tool {
	return sdk.NewTool(sdk.Spec{
		Name: "LSP", ReadOnly: true, Deferred: true, InDaemon: true,
		Description: "Ask a file's language server for its diagnostics or symbols, or for a symbol's definition, references or hover text.",
	}, p.run)
}

func (p *plugin) run(ctx context.Context, call sdk.Call, in input) (sdk.Result, error) {
	c, err := p.settings(ctx)
	if err != nil {
		return sdk.Result{}, err
	}
	place, s := sdk.Place{Turn: call.Turn(), Executor: call.Executor()}, c.serverFor(in.FilePath)
	if s == nil {
		return sdk.Result{}, fmt.Errorf("no language server is set up for %q files", extension(in.FilePath))
	} else if !c.allows(s, place.Project) {
		return sdk.Result{}, fmt.Errorf("%s runs a project's code, so an administrator must first add %q to the setting trustedProjects of the plugin lsp", s.program(), place.Project.Name)
	}
	ctx, cancel := context.WithTimeout(ctx, askPatience)
	defer cancel()
	var lines []string
	err = p.withFile(ctx, place, s, in.FilePath, func(server *client, file document) (err error) {
		lines, err = server.answer(ctx, place.Project.Root, file, in)
		return err
	})
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("%s has not answered within %v", s.program(), askPatience)
	}
	return sdk.Result{Text: cmp.Or(upTo(maxLines, lines), "Nothing was found.")}, err
}

func (c *client) answer(ctx context.Context, root string, file document, in input) (lines []string, err error) {
	params := object{"textDocument": object{"uri": uriOf(file.path)}}
	if in.needsPosition() {
		if params["position"], err = locate(file.text, in.Line, in.Symbol); err != nil {
			return nil, err
		}
	}
	switch in.Operation {
	case "diagnostics":
		found, err := c.diagnostics(ctx)
		return describeDiagnostics(root, file.path, found, severityInformation), err
	case "symbols":
		method := "textDocument/documentSymbol"
		if in.Symbol != "" {
			method, params = "workspace/symbol", object{"query": in.Symbol}
		}
		var symbols []symbol
		err = c.call(ctx, method, params, &symbols)
		return describeSymbols(root, file.path, "", symbols), err
	case "hover":
		var hover struct{ Contents oneOrMany[markup] }
		err = c.call(ctx, "textDocument/hover", params, &hover)
		for _, part := range hover.Contents {
			lines = append(lines, part.Value)
		}
		return lines, err
	case "references":
		params["context"] = object{"includeDeclaration": true}
	}
	var locations oneOrMany[location]
	err = c.call(ctx, "textDocument/"+in.Operation, params, &locations)
	for _, l := range locations {
		lines = append(lines, describePlace(root, pathOf(l.URI), l.Range.Start))
	}
	return lines, err
}

// locate finds a name as a whole word, since models miscount columns. Of a
// qualified one, it gives the last part.
func locate(text string, line int, name string) (position, error) {
	lines := strings.Split(text, "\n")
	if line > len(lines) {
		return position{}, fmt.Errorf("the file has only %d lines", len(lines))
	}
	word, err := regexp.Compile(`(?:^|[^\pL\pN_])(` + regexp.QuoteMeta(name) + `)(?:$|[^\pL\pN_])`)
	if err != nil {
		return position{}, err
	}
	match := word.FindStringSubmatchIndex(lines[line-1])
	if match == nil {
		return position{}, fmt.Errorf("line %d has no %q: it is %.200q", line, name, strings.TrimSpace(lines[line-1]))
	}
	before := lines[line-1][:match[2]+strings.LastIndexAny(name, ".:")+1]
	return position{Line: line - 1, Character: len(utf16.Encode([]rune(before)))}, nil
}
