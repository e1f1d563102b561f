package jsonl

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"

	"github.com/elowend/elowen/internal/journal"
)

// Writer writes one file.
type Writer struct {
	out    io.Writer
	header Header
	digest digest
	lines  int
}

// NewWriter writes the header.
func NewWriter(out io.Writer, header Header) (*Writer, error) {
	header.CreatedAt = header.CreatedAt.UTC()
	w := &Writer{out: out, header: header, digest: digest{sha256.New()}, lines: 1}
	return w, json.NewEncoder(out).Encode(headerLine{typeHeader, Version, header})
}

// Entry writes an entry, with its payload's own bytes.
func (w *Writer) Entry(e journal.Stored) error {
	if bytes.ContainsRune(e.JSON, '\n') {
		return fmt.Errorf("entry %d has a line break outside a string", e.Seq)
	}
	l := line{Type: typeEntry, Seq: e.Seq, Parent: e.Parent, At: e.At.UTC(), Kind: e.Kind, Version: e.Version}
	start, err := json.Marshal(l) // which would reformat a payload
	if err != nil {
		return err
	}
	l.Payload = e.JSON
	w.count(l)
	_, err = fmt.Fprintf(w.out, `%s,"payload":%s}`+"\n", start[:len(start)-1], e.JSON)
	return err
}

// File writes an attachment.
func (w *Writer) File(file File, content io.Reader) error {
	err := w.write(line{Type: typeFile, ID: file.ID, Name: file.Name, Size: file.Size})
	buffer := make([]byte, min(file.Size, chunkBytes))
	for left := file.Size; left > 0 && err == nil; left -= chunkBytes {
		chunk := buffer[:min(left, chunkBytes)]
		if _, err := io.ReadFull(content, chunk); err != nil {
			return fmt.Errorf("read the attachment %q: %w", file.Name, err)
		}
		err = w.write(line{Type: typeData, Data: chunk})
	}
	return err
}

// Close writes the end, without which a file counts as cut.
func (w *Writer) Close() error {
	return w.write(line{Type: typeEnd, Lines: w.lines, SHA256: w.digest.end(w.header)})
}

func (w *Writer) write(l line) error {
	w.count(l)
	return json.NewEncoder(w.out).Encode(l)
}

func (w *Writer) count(l line) {
	w.digest.add(l)
	w.lines++
}
