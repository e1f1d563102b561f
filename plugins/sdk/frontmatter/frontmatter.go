// Package frontmatter reads Markdown that begins with YAML between two lines of
// "---", as people and other agents save it.
package frontmatter

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/elowend/elowen/plugins/sdk/textfile"
)

// ErrAbsent means that a file does not begin with front matter.
var ErrAbsent = errors.New("it must begin with front matter between two lines of ---")

// Text is a file in any encoding and with any line endings, as UTF-8 with LF.
func Text(file []byte) string {
	return strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(textfile.Text(file))) + "\n"
}

// Parse decodes the front matter, with its keys in lower case and unknown ones
// passed over, and returns what follows. With [ErrAbsent] that is the whole text.
func Parse(file []byte, into any) (body string, err error) {
	text := Text(file)
	if strings.ContainsRune(text, 0) {
		return "", errors.New("it holds a NUL, so it is not text")
	}
	lines := strings.SplitAfter(text, "\n")
	isFence := func(line string) bool { return strings.TrimSpace(line) == "---" }
	end := slices.IndexFunc(lines[1:], isFence) + 1
	if !isFence(lines[0]) || end == 0 {
		return strings.TrimSpace(text), ErrAbsent
	}
	matter := strings.ReplaceAll(strings.Join(lines[:end], ""), "\u00a0", " ") // as pasted from a web page
	var document yaml.Node
	if err = yaml.Unmarshal([]byte(matter), &document); err != nil && yaml.Unmarshal([]byte(quoteProse(matter)), &document) == nil {
		err = nil
	}
	if err == nil && len(document.Content) > 0 {
		if top := document.Content[0]; top.Kind == yaml.MappingNode {
			for i := 0; i < len(top.Content); i += 2 {
				top.Content[i].Value = strings.ToLower(top.Content[i].Value)
			}
		}
		err = document.Decode(into)
	}
	if err != nil {
		return "", fmt.Errorf("its front matter cannot be read: %w", err)
	}
	return strings.TrimSpace(strings.Join(lines[end+1:], "")), nil
}

// quoteProse mends what other agents take and YAML does not: a description with a
// colon in it, and a hint such as "[file] [line]".
func quoteProse(matter string) string {
	prose := regexp.MustCompile(`(?mi)^(description|argument-hint):[ \t]+([^"'|>\s].*?)[ \t]*$`)
	return prose.ReplaceAllStringFunc(matter, func(line string) string {
		parts := prose.FindStringSubmatch(line)
		return parts[1] + ": " + strconv.Quote(parts[2])
	})
}
