package workflow

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/elowend/elowen/plugins/sdk"
	"github.com/elowend/elowen/plugins/sdk/textfile"
)

// MaxFileBytes is more than the largest graph needs in ASCII.
const MaxFileBytes = 3 << 20

// Parse reads a workflow file as an editor has saved it: JSON or YAML, holding
// a list of nodes or an object with a title and nodes.
func Parse(file []byte) (graph sdk.Graph, err error) {
	if len(file) > MaxFileBytes {
		return graph, refuse("the workflow file has %d bytes, and the limit is 3 MiB", len(file))
	}
	text := textfile.Text(file)
	root, err := document(text)
	if err != nil {
		return graph, refuse("the workflow file is neither JSON nor YAML: %v%s", err, likelyCause(text))
	}
	list := root
	if root.Kind == yaml.MappingNode {
		var wrapper struct {
			Title string    `yaml:"title"`
			Nodes yaml.Node `yaml:"nodes"`
		}
		if err := decodeKnown(root, &wrapper); err != nil {
			return graph, refuse("the workflow file: %v", err)
		}
		graph.Title, list = wrapper.Title, &wrapper.Nodes
	}
	if list.Kind != yaml.SequenceNode {
		return graph, refuse("the workflow file must hold a list of nodes, or an object with title and nodes")
	}
	graph.Nodes = make([]sdk.Node, len(list.Content))
	for i, item := range list.Content {
		if err := decodeKnown(item, &graph.Nodes[i]); err != nil {
			return graph, refuse("%s: %v", nameOf(i, graph.Nodes[i]), err)
		}
	}
	return graph, nil
}

// likelyCause names what a paste or an editor leaves behind, which the parser's
// own message does not.
func likelyCause(text string) string {
	for i, line := range strings.Split(text, "\n") {
		var found string
		switch words := strings.TrimLeft(line, " \t"); {
		case strings.HasPrefix(line, "```"):
			found = "a Markdown fence"
		case strings.HasPrefix(words, "//"), strings.HasPrefix(words, "/*"):
			found = "a comment, which JSON does not allow"
		case strings.HasPrefix(words, "\u00a0"), strings.Contains(words, ":\u00a0"):
			found = "a no-break space in place of a space"
		case strings.HasPrefix(line, "\t") && strings.IndexAny(strings.TrimSpace(text), "{[") != 0:
			found = "a tab, and YAML is indented with spaces"
		default:
			continue
		}
		return fmt.Sprintf(" (line %d has %s)", i+1, found)
	}
	return ""
}

func nameOf(index int, node sdk.Node) string {
	if node.ID == "" {
		return fmt.Sprintf("node %d", index+1)
	}
	return fmt.Sprintf("node %q", node.ID)
}

// document parses one document. JSON goes through its own parser first, since
// YAML refuses some of it, such as \/ and surrogate pairs.
func document(text string) (*yaml.Node, error) {
	var root yaml.Node
	var value any
	decoder := json.NewDecoder(strings.NewReader(text))
	if decoder.UseNumber(); json.Valid([]byte(text)) && decoder.Decode(&value) == nil {
		return &root, root.Encode(value)
	}
	documents := yaml.NewDecoder(bytes.NewBufferString(text))
	if err := documents.Decode(&root); errors.Is(err, io.EOF) {
		return nil, errors.New("it is empty")
	} else if err != nil {
		return nil, err
	}
	var more any
	if err := documents.Decode(&more); more != nil || (err != nil && !errors.Is(err, io.EOF)) {
		return nil, errors.New("it holds more than one document")
	}
	return root.Content[0], nil
}

// decodeKnown decodes an object, and refuses a key that the target lacks: a
// misspelt read_only or deps must not pass in silence.
func decodeKnown(node *yaml.Node, into any) error {
	var keys map[string]yaml.Node
	if node.Decode(&keys) != nil {
		return errors.New("it must be an object, with each key once")
	}
	err := node.Decode(into)
	if wrong, ok := errors.AsType[*yaml.TypeError](err); ok {
		return errors.New(strings.ReplaceAll(strings.Join(wrong.Errors, "; "), "line 0: ", ""))
	}
	known := keysOf(reflect.TypeOf(into).Elem())
	for key := range keys {
		if !slices.Contains(known, key) {
			return fmt.Errorf("the key %q is unknown: the keys are %s", key, strings.Join(known, ", "))
		}
	}
	return err
}

func keysOf(t reflect.Type) (keys []string) {
	for field := range t.Fields() {
		if field.Anonymous {
			keys = append(keys, keysOf(field.Type)...)
		} else {
			keys = append(keys, field.Tag.Get("yaml"))
		}
	}
	return keys
}
