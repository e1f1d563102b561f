package skills

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/elowend/elowen/plugins/sdk/frontmatter"
)

const (
	mainFile          = "SKILL.md"
	maxSkillBytes     = 256 << 10
	maxDescribedRunes = 300
)

// The places that skills come from, the nearest first.
const (
	ofProject  = "project"
	ofAccount  = "account"
	ofInstance = "instance"
	ofPlugin   = "plugin"
)

// skill is a folder with a SKILL.md.
type skill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Scope       string `json:"scope"`
	// Problem says why it cannot be used.
	Problem string `json:"problem,omitempty"`

	body string
	// dir is on the execution target for a project's, and otherwise on the server.
	dir string
}

// parse reads a SKILL.md. One without a name has its folder's.
func parse(file []byte, folder string) (s skill, err error) {
	var front struct{ Name, Description string }
	if s.Name = folder; len(file) > maxSkillBytes {
		return s, fmt.Errorf("it has %d bytes, and the limit is 256 KiB", len(file))
	}
	if s.body, err = frontmatter.Parse(file, &front); err != nil {
		return s, err
	}
	name := strings.ToLower(strings.Join(strings.Fields(cmp.Or(front.Name, folder)), "-"))
	switch s.Description = fmt.Sprintf("%.*s", maxDescribedRunes, strings.Join(strings.Fields(front.Description), " ")); {
	case !validName(name):
		return s, fmt.Errorf("its name %q is not 1 to 64 letters, digits, hyphens and underscores", name)
	case s.Description == "":
		return s, errors.New("it needs a description, which says when to use it")
	}
	s.Name = name
	return s, nil
}

func validName(name string) bool {
	return name != "" && len(name) <= 64 && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}

// readSkill keeps a skill that cannot be read, with the cause.
func readSkill(scope, dir, folder string, read func() ([]byte, error)) skill {
	file, err := read()
	s, parseErr := parse(file, folder)
	if s.Scope, s.dir = scope, dir; err != nil || parseErr != nil {
		s.Problem = cmp.Or(err, parseErr).Error()
	}
	return s
}
