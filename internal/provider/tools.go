package provider

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
)

// The longest tool name and call id that every format accepts.
const (
	maxToolName = 64
	maxCallID   = 40
)

// NewCallID returns a unique call id that every format accepts.
func NewCallID() string { return "call_" + rand.Text() }

// offerTools makes tools acceptable to every format. realNames maps each name
// that had to change back to the tool's own.
func offerTools(given []Tool, schemas *SchemaCache) (tools []Tool, realNames map[string]string, err error) {
	seen := make(map[string]bool, len(given))
	for _, tool := range given {
		name := portableName(tool.Name)
		if seen[name] {
			return nil, nil, fmt.Errorf("two tools are named %q", tool.Name)
		}
		seen[name] = true
		if name != tool.Name {
			if realNames == nil {
				realNames = map[string]string{}
			}
			realNames[name] = tool.Name
		}
		schema, err := schemas.object(tool.Schema)
		if err != nil {
			return nil, nil, fmt.Errorf("the schema of tool %q is not a JSON object: %w", tool.Name, err)
		}
		tools = append(tools, Tool{Name: name, Description: tool.Description, Schema: schema})
	}
	return tools, realNames, nil
}

// SchemaCache remembers tools' schemas as services take them, which spares each
// new conversation the work. The zero value is ready, and nil remembers nothing.
type SchemaCache struct{ byText sync.Map }

func (c *SchemaCache) object(schema json.RawMessage) (json.RawMessage, error) {
	if c == nil {
		return objectSchema(schema)
	}
	if known, ok := c.byText.Load(string(schema)); ok {
		return known.(json.RawMessage), nil
	}
	object, err := objectSchema(schema)
	if err == nil {
		c.byText.Store(string(schema), object)
	}
	return object, err
}

// objectSchema gives a schema the root that services insist on: the type
// "object", a list of properties, and no alternatives.
func objectSchema(schema json.RawMessage) (json.RawMessage, error) {
	var root map[string]json.RawMessage
	if text := strings.TrimSpace(string(schema)); text != "" && text != "true" {
		if err := json.Unmarshal([]byte(strings.ToValidUTF8(text, "\uFFFD")), &root); err != nil {
			return nil, err
		}
	}
	if root == nil {
		root = map[string]json.RawMessage{}
	}
	root["type"] = json.RawMessage(`"object"`)
	if properties := root["properties"]; properties == nil || string(properties) == "null" {
		root["properties"] = json.RawMessage("{}")
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf", "not"} {
		if rule, ok := root[keyword]; ok {
			var description string
			_ = json.Unmarshal(root["description"], &description) // absent is empty
			root["description"] = JSON(strings.TrimSpace(fmt.Sprintf("%s\nAlso required, %s: %s", description, keyword, JSON(rule))))
			delete(root, keyword)
		}
	}
	return JSON(root), nil
}

// portableName is [portable] for tool names, which Gemini wants to begin with a
// letter or an underscore.
func portableName(name string) string {
	if name != "" && (name[0] == '-' || name[0] >= '0' && name[0] <= '9') {
		return withDigest("_"+strings.Map(portableRune, name), name, maxToolName)
	}
	return portable(name, maxToolName)
}

// portable returns text if it has 1 to limit letters, digits, "_" and "-".
// Otherwise it returns a likeness that has, with a digest to keep it distinct.
func portable(text string, limit int) string {
	clean := strings.Map(portableRune, text)
	if clean == text && text != "" && len(text) <= limit {
		return text
	}
	return withDigest(clean, text, limit)
}

func withDigest(clean, original string, limit int) string {
	sum := sha256.Sum256([]byte(original))
	suffix := "_" + hex.EncodeToString(sum[:6])
	return clean[:min(len(clean), limit-len(suffix))] + suffix
}

func portableRune(r rune) rune {
	if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '-' {
		return r
	}
	return '_'
}
