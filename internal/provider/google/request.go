package google

import (
	"encoding/json"
	"strings"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
)

// unsignedCall is the signature that Google asks for on a call that Gemini did not make.
const unsignedCall = "skip_thought_signature_validator"

type options struct {
	GenerationConfig struct {
		MaxOutputTokens int            `json:"maxOutputTokens,omitempty"`
		Thinking        thinkingConfig `json:"thinkingConfig,omitzero"`
	} `json:"generationConfig"`
}

type thinkingConfig struct {
	IncludeThoughts bool   `json:"includeThoughts,omitempty"`
	Budget          *int   `json:"thinkingBudget,omitempty"`
	Level           string `json:"thinkingLevel,omitempty"`
}

type tool struct {
	Declarations []declaration `json:"functionDeclarations"`
}

type declaration struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Schema is full JSON Schema, where "parameters" takes only a subset.
	Schema json.RawMessage `json:"parametersJsonSchema"`
}

type content struct {
	Role  string `json:"role,omitempty"`
	Parts []part `json:"parts"`
}

type part struct {
	Text             string            `json:"text,omitempty"`
	Thought          bool              `json:"thought,omitempty"`
	InlineData       *blob             `json:"inlineData,omitempty"`
	FunctionCall     *functionCall     `json:"functionCall,omitempty"`
	FunctionResponse *functionResponse `json:"functionResponse,omitempty"`
	Signature        string            `json:"thoughtSignature,omitempty"`
}

type blob struct {
	MimeType string `json:"mimeType"`
	Data     []byte `json:"data"`
}

type functionCall struct {
	ID   string          `json:"id,omitempty"`
	Name string          `json:"name"`
	Args json.RawMessage `json:"args"`
}

type functionResponse struct {
	ID       string            `json:"id"`
	Name     string            `json:"name"`
	Response map[string]string `json:"response"`
}

// state is a [journal.Block.State].
type state struct {
	Signature string `json:"thoughtSignature"`
}

// Begin implements [provider.Format].
func (Format) Begin(p provider.Prompt) (provider.Layout, provider.Encoder) {
	e := encoder{early: strings.Contains(p.Model.ID, "gemini-1.") || strings.Contains(p.Model.ID, "gemini-2.")}
	var o options
	o.GenerationConfig.MaxOutputTokens = p.Model.OutputLimit()
	o.GenerationConfig.Thinking = e.thinking(p)
	layout := provider.Layout{Options: o, SystemField: "systemInstruction", MessagesField: "contents", RefusesGIF: true}
	if len(p.Tools) > 0 {
		var all tool
		for _, t := range p.Tools {
			all.Declarations = append(all.Declarations, declaration{Name: t.Name, Description: t.Description, Schema: t.Schema})
		}
		layout.Tools = []any{all}
	}
	if len(p.System) > 0 {
		layout.System = content{Role: "user", Parts: parts(p.System, nil)}
	}
	return layout, e
}

type encoder struct {
	// early is set for models before Gemini 3, which take a thinking budget
	// and do not insist on signatures.
	early bool
}

func (e encoder) thinking(p provider.Prompt) thinkingConfig {
	switch level := p.ReasoningLevel; {
	case level == "":
		return thinkingConfig{}
	case e.early || level == provider.ReasoningOff:
		return thinkingConfig{IncludeThoughts: level != provider.ReasoningOff, Budget: new(p.ThinkingBudget())}
	case level == "xhigh" || level == "max":
		return thinkingConfig{IncludeThoughts: true, Level: "HIGH"}
	default:
		return thinkingConfig{IncludeThoughts: true, Level: strings.ToUpper(level)}
	}
}

func (encoder) User(m provider.UserMessage) []any {
	return []any{content{Role: "user", Parts: parts(m.Texts, m.Images)}}
}

func (e encoder) Assistant(blocks []journal.Block) []any {
	c := content{Role: "model"}
	firstCall := true
	for _, b := range blocks {
		p := part{Text: b.Text, Thought: b.Type == journal.BlockReasoning, Signature: provider.ReadState[state](b).Signature}
		if p.Thought && (p.Signature == "" || p.Text == "") {
			continue
		}
		if b.Type == journal.BlockCall {
			p.FunctionCall = &functionCall{ID: b.Call.ID, Name: b.Call.Name, Args: json.RawMessage(b.Call.Arguments)}
			if firstCall && p.Signature == "" && !e.early {
				p.Signature = unsignedCall
			}
			firstCall = false
		}
		c.Parts = append(c.Parts, p)
	}
	return []any{c}
}

// Results puts images in a turn of their own, which every Gemini model accepts.
func (encoder) Results(results []provider.ToolResult) []any {
	var answers, images []part
	for _, r := range results {
		field := "output"
		if r.IsError {
			field = "error"
		}
		answers = append(answers, part{FunctionResponse: &functionResponse{ID: r.CallID, Name: r.Name, Response: map[string]string{field: r.Text}}})
		if len(r.Images) > 0 {
			images = append(images, parts([]string{r.ImageCaption()}, r.Images)...)
		}
	}
	contents := []any{content{Role: "user", Parts: answers}}
	if images != nil {
		contents = append(contents, content{Role: "user", Parts: images})
	}
	return contents
}

func parts(texts []string, images []journal.Image) []part {
	list := make([]part, 0, len(texts)+len(images))
	for _, text := range texts {
		list = append(list, part{Text: text})
	}
	for _, image := range images {
		list = append(list, part{InlineData: &blob{MimeType: image.MediaType, Data: image.Data}})
	}
	return list
}
