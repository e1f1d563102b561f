package sdk

// MaxFileBytes bounds the [Result.Files] of one call together.
const MaxFileBytes = 25 << 20

// File is something for the person to keep. A PNG, JPEG, GIF or WebP picture is
// shown, and all else is a download.
type File struct {
	Name string
	Data []byte
}

// Undo takes back one change of a file. [UndoChange] and [UndoCreation] make one.
type Undo struct {
	// Path is absolute and free of symlinks.
	Path string
	// Before and After are the file's [Digest]. Before is empty if it was absent.
	Before, After string
	// The file had Old between its first Head and its last Tail bytes.
	Head, Tail int
	Old        []byte
}

// UndoCreation describes a new file.
func UndoCreation(path string, content []byte) Undo { return Undo{Path: path, After: Digest(content)} }

// UndoChange describes a change by the part of the file that it has replaced.
func UndoChange(path string, before, after []byte) Undo {
	shorter := min(len(before), len(after))
	var head, tail int
	for head < shorter && before[head] == after[head] {
		head++
	}
	for head+tail < shorter && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	return Undo{Path: path, Before: Digest(before), After: Digest(after), Head: head, Tail: tail, Old: before[head : len(before)-tail]}
}
