package sdk

// GlobQuery looks for files by name. Like [GrepQuery], it passes over .git and
// what .gitignore names, and follows no symlink below Path.
type GlobQuery struct {
	// Pattern may hold *, **, ?, [a-z] and {a,b}. It starts at Path unless it is
	// absolute.
	Pattern string `json:"pattern"`
	Path    string `json:"path,omitempty"`
	Limit   int    `json:"limit"`
}

// GlobResult holds the newest matches first. Paths are relative to the working
// directory if they lie below it, here and in [GrepResult].
type GlobResult struct {
	Paths []string `json:"paths"`
	Total int      `json:"total"`
}

// GrepMode says what a search returns.
type GrepMode string

// The modes of a search.
const (
	GrepFiles   GrepMode = "files_with_matches"
	GrepContent GrepMode = "content"
	GrepCount   GrepMode = "count"
)

// GrepQuery looks for text in a file, or in the files below a directory.
type GrepQuery struct {
	// Pattern has the syntax of package regexp.
	Pattern string `json:"pattern"`
	Path    string `json:"path,omitempty"`
	// Glob selects files by name or, if it has a slash, by their path below Path.
	// A leading "!" selects the others.
	Glob       string   `json:"glob,omitempty"`
	Mode       GrepMode `json:"mode"`
	Context    int      `json:"context,omitempty"`
	IgnoreCase bool     `json:"ignoreCase,omitempty"`
	Multiline  bool     `json:"multiline,omitempty"`
	// Offset and Limit count hits.
	Offset int `json:"offset,omitempty"`
	Limit  int `json:"limit"`
}

// GrepResult is one page of hits, ordered by path and line.
type GrepResult struct {
	Hits []GrepHit `json:"hits"`
	More bool      `json:"more,omitempty"`
	// Skipped counts the files that were too large or could not be read.
	Skipped int `json:"skipped,omitempty"`
}

// GrepHit is a line in the mode [GrepContent], and otherwise a file.
type GrepHit struct {
	Path string `json:"path"`
	// Count is the number of matching lines, in the mode [GrepCount].
	Count int    `json:"count,omitempty"`
	Line  int    `json:"line,omitempty"`
	Text  string `json:"text,omitempty"`
	// Context marks a line that only lies near a match.
	Context bool `json:"context,omitempty"`
}
