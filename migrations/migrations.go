// Package migrations embeds the schema: numbered, contiguous, forward-only SQL.
// A released file never changes, because its checksum is in every database.
package migrations

import "embed"

// FS holds the migrations.
//
//go:embed *.sql
var FS embed.FS
