// Package docs embeds the manual, for help search.
package docs

import "embed"

// FS holds the manual's pages.
//
//go:embed *.md
var FS embed.FS
