package jsonl

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/journal"
)

const codeInvalid = "invalid_export"

// Reader reads one file. What it refuses is a [fault.Error] that names the line.
type Reader struct {
	Header Header

	in     *bufio.Scanner
	digest digest
	// number is that of the current line, and lines leaves the blank ones out.
	number, lines int
}

// NewReader reads the header.
func NewReader(in io.Reader) (*Reader, error) {
	r := &Reader{in: bufio.NewScanner(in), digest: digest{sha256.New()}}
	r.in.Buffer(nil, MaxLineBytes)
	text, err := r.scan()
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	// The version comes first: a newer header may be of another shape.
	var mark struct {
		Type    string `json:"type"`
		Version int    `json:"version"`
	}
	switch {
	case json.Unmarshal(text, &mark) != nil || mark.Type != typeHeader:
		return nil, fault.New(fault.Invalid, codeInvalid, "this is not a conversation in Elowen's JSONL format: the first line is not its header. Markdown and HTML exports cannot be imported")
	case mark.Version < 1 || mark.Version > Version:
		return nil, fault.New(fault.Invalid, "unknown_export_version", "the file has format version %d, and this release reads 1 to %d: upgrade Elowen", mark.Version, Version)
	}
	return r, r.decode(text, &r.Header)
}

// Refuse returns an error about the current line.
func (r *Reader) Refuse(format string, args ...any) error {
	return fault.New(fault.Invalid, codeInvalid, "line %d: %s", r.number, fmt.Sprintf(format, args...))
}

// Read passes on the entries and files in their order. Only its success says
// that they were all there, and unchanged. Without onFile, a file is refused.
func (r *Reader) Read(onEntry func(journal.Stored) error, onFile func(File, io.Reader) error) error {
	for {
		l, err := r.next()
		switch {
		case err != nil:
		case l.Type == typeEnd:
			return r.end(l)
		case l.Type == typeEntry && (len(l.Payload) == 0 || l.Payload[0] != '{' || l.At.IsZero()):
			err = r.Refuse("an entry needs a time, and an object as its payload")
		case l.Type == typeEntry:
			err = onEntry(journal.Stored{Seq: l.Seq, Parent: l.Parent, At: l.At, Version: l.Version, Kind: l.Kind, JSON: l.Payload})
		case l.Type == typeFile && onFile != nil && l.Size >= 0:
			content := &fileReader{from: r, left: l.Size}
			if err = onFile(File{l.ID, l.Name, l.Size}, content); err == nil {
				_, err = io.Copy(io.Discard, content)
			}
		default:
			err = r.Refuse("a line of the type %.40q does not belong here", l.Type)
		}
		if err != nil {
			return err
		}
	}
}

func (r *Reader) end(l line) error {
	if l.Lines != r.lines-1 {
		return r.Refuse("the file was written with %d lines before this one, and has %d", l.Lines, r.lines-1)
	}
	if l.SHA256 != "" && !strings.EqualFold(l.SHA256, r.digest.end(r.Header)) {
		return r.Refuse("the file is damaged, or was changed after it was written. If that was on purpose, remove sha256 from this line")
	}
	switch _, err := r.scan(); {
	case err == nil:
		return r.Refuse("the file goes on after its end: it can hold only one conversation")
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}

func (r *Reader) next() (l line, err error) {
	text, err := r.scan()
	if errors.Is(err, io.EOF) {
		return l, r.Refuse("the file is cut short: it has no end line")
	} else if err == nil {
		err = r.decode(text, &l)
	}
	r.digest.add(l)
	return l, err
}

func (r *Reader) decode(text []byte, into any) error {
	if !utf8.Valid(text) {
		return r.Refuse("it is not UTF-8")
	}
	err := json.Unmarshal(text, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return r.Refuse("%q cannot be a JSON %.40s", wrong.Field, wrong.Value)
	} else if err != nil {
		return r.Refuse("it is damaged or cut short: %.200v", err)
	}
	return nil
}

// scan returns the next line that is not blank.
func (r *Reader) scan() ([]byte, error) {
	// After a failed read, the scanner still offers the part of a line that it has.
	for r.in.Scan() && r.in.Err() == nil {
		r.number++
		if text := bytes.TrimSpace(r.in.Bytes()); len(text) > 0 {
			r.lines++
			return text, nil
		}
	}
	switch err := r.in.Err(); {
	case err == nil:
		return nil, io.EOF
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fault.New(fault.TooLarge, "line_too_long", "line %d is over the limit of %d MiB", r.number+1, MaxLineBytes>>20)
	case fault.From(err) != nil:
		return nil, err
	default:
		return nil, fault.New(fault.Invalid, codeInvalid, "the file is damaged or cut short after line %d: %v", r.number, err)
	}
}

// fileReader reads the data lines of one file.
type fileReader struct {
	from  *Reader
	chunk []byte
	left  int64
	err   error
}

func (f *fileReader) Read(p []byte) (int, error) {
	for len(f.chunk) == 0 && f.err == nil {
		f.err = f.fill()
	}
	if f.err != nil {
		return 0, f.err
	}
	n := copy(p, f.chunk)
	f.chunk = f.chunk[n:]
	return n, nil
}

func (f *fileReader) fill() error {
	if f.left == 0 {
		return io.EOF
	}
	l, err := f.from.next()
	if f.chunk, f.left = l.Data, f.left-int64(len(l.Data)); err == nil && (l.Type != typeData || f.left < 0) {
		return f.from.Refuse("an attachment's data does not have the size that was given for it")
	}
	return err
}
