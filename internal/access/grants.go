package access

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const (
	maxGrants     = 1000
	maxGrantBytes = 200
)

// Grants lists the tools, plugins or models that an account may use. In an
// entry, * stands for any text.
type Grants []string

// Has reports whether a name is granted.
func (g Grants) Has(name string) bool {
	return slices.ContainsFunc(g, func(pattern string) bool { return matchesTool(pattern, name) })
}

// Validate refuses a list that cannot mean what its writer meant.
func (g Grants) Validate() error {
	if len(g) > maxGrants {
		return fmt.Errorf("it has %d entries, and the limit is %d", len(g), maxGrants)
	}
	for _, entry := range g {
		if entry == "" || len(entry) > maxGrantBytes || strings.ContainsFunc(entry, notInGrant) {
			return fmt.Errorf("%.60q is not one name of at most %d bytes, with * as its only wildcard", entry, maxGrantBytes)
		}
	}
	return nil
}

func notInGrant(c rune) bool {
	return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("*_-./:@+=~", c)
}
