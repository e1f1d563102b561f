// Package migrations embeds the schema: numbered, contiguous, forward-only SQL.
// A released file never changes, because its checksum is in every database.
package migrations

import (
	"embed"
	"io/fs"
)

// FS holds the migrations.
//
//go:embed *.sql
var FS embed.FS

//go:embed vectors/*.sql
var vectors embed.FS

// Vectors returns the migrations that need pgvector, which have a ledger of their own.
func Vectors() fs.FS {
	files, _ := fs.Sub(vectors, "vectors") // fails only for a malformed name
	return files
}
