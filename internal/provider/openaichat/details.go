package openaichat

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/elowend/elowen/internal/provider"
)

// details gathers reasoning_details, in which gateways pass on other vendors'
// signed and encrypted reasoning. A signature covers a whole text, so pieces of
// one are joined; every other field is kept as it came.
type details struct{ items []*detail }

type detail struct {
	fields map[string]json.RawMessage
	// textField is "text" or "summary", and empty for an encrypted item.
	textField string
	text      strings.Builder
}

// add takes the pieces of one delta and returns their readable text.
func (d *details) add(pieces []map[string]json.RawMessage) (readable string) {
	for _, piece := range pieces {
		if len(piece) == 0 {
			continue
		}
		if len(d.items) == 0 || !d.items[len(d.items)-1].continuesWith(piece) {
			d.items = append(d.items, &detail{fields: piece, textField: textField(piece)})
		}
		item := d.items[len(d.items)-1]
		for name, value := range piece {
			if stringIn(item.fields, name) == "" && provider.IsSet(value) {
				item.fields[name] = value
			}
		}
		if item.textField != "" {
			text := stringIn(piece, item.textField)
			item.text.WriteString(text)
			readable += text
		}
	}
	return readable
}

func (d *detail) continuesWith(piece map[string]json.RawMessage) bool {
	signed := stringIn(d.fields, "signature") != ""
	return d.textField != "" && d.textField == textField(piece) && bytes.Equal(d.fields["index"], piece["index"]) &&
		(!signed || stringIn(piece, d.textField) == "")
}

func (d *details) merged() []json.RawMessage {
	var merged []json.RawMessage
	for _, item := range d.items {
		if item.textField != "" {
			item.fields[item.textField] = provider.JSON(item.text.String())
		}
		merged = append(merged, provider.JSON(item.fields))
	}
	return merged
}

func textField(piece map[string]json.RawMessage) string {
	switch stringIn(piece, "type") {
	case "reasoning.text":
		return "text"
	case "reasoning.summary":
		return "summary"
	}
	return ""
}

func stringIn(fields map[string]json.RawMessage, name string) string {
	var text string
	_ = json.Unmarshal(fields[name], &text) // anything but a string counts as empty
	return text
}
