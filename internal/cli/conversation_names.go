package cli

import (
	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/termtext"
)

// The short names that the conversation commands use.
var (
	route  = client.Route
	indent = termtext.Indent
)

func describeRules(rules []contract.Rule) string { return termtext.Rules(rules...) }
