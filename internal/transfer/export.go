// Package transfer takes conversations out of an instance, and into one.
package transfer

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/elowend/elowen/internal/conversation"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/journal/jsonl"
	"github.com/elowend/elowen/internal/store/conversations"
)

// Format is a kind of export, and its file's extension.
type Format string

// The formats. Only JSONL holds everything, and can be imported.
const (
	Markdown Format = "md"
	HTML     Format = "html"
	JSONL    Format = "jsonl"
)

// ParseFormat reads a format's name in any letter case. None is Markdown.
func ParseFormat(name string) (Format, error) {
	switch format := Format(strings.TrimPrefix(strings.ToLower(name), ".")); format {
	case "", "markdown":
		return Markdown, nil
	case Markdown, HTML, JSONL:
		return format, nil
	}
	return "", fault.New(fault.Invalid, "unknown_format", "there is no format %.40q: choose markdown, html or jsonl", name)
}

// Service exports and imports.
type Service struct {
	*conversation.Service
	// importing has the ids of the imports that are under way here.
	importing sync.Map
}

// New returns the service.
func New(conversations *conversation.Service) *Service { return &Service{Service: conversations} }

// FileName is one that every system takes, after the conversation's title.
func FileName(c conversations.Conversation, format Format) string {
	words := strings.FieldsFunc(strings.ToLower(c.Title), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) })
	name := strings.TrimRight(journal.FirstRunes(strings.Join(words, "-"), 50), "-")
	return cmp.Or(name, "conversation") + "-" + c.ID[max(0, len(c.ID)-6):] + "." + string(format)
}

// Export writes a conversation as it is at one moment. Entries never change, so
// only their extent needs a snapshot, and a slow reader holds no connection. What
// fails at the first entry has written nothing.
func (s *Service) Export(ctx context.Context, id string, format Format, to io.Writer) error {
	var c conversations.Conversation
	var shown []int64
	err := s.Store.DB.Snapshot(ctx, func(ctx context.Context) (err error) {
		if c, err = s.Store.Conversations.Get(ctx, id); err == nil && format != JSONL {
			shown, err = s.Store.Entries.Shown(ctx, id)
		}
		return err
	})
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(to, 32<<10)
	switch format {
	case JSONL:
		err = s.writeJSONL(ctx, c, out)
	case HTML:
		err = s.writeDocument(ctx, c, shown, newHTML(out))
	case Markdown:
		err = s.writeDocument(ctx, c, shown, newMarkdown(out))
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

func (s *Service) writeDocument(ctx context.Context, c conversations.Conversation, shown []int64, page page) error {
	d := document{page: page, tools: map[string]string{}}
	d.begin(c)
	err := s.Store.Entries.Each(ctx, c.ID, c.LastSeq, func(stored journal.Stored) error {
		if _, found := slices.BinarySearch(shown, stored.Seq); !found {
			return nil
		}
		entry, err := stored.Decode()
		if err != nil {
			return fault.New(fault.Conflict, "journal_unreadable", "entry %d of the conversation cannot be read: %v. It can still be exported as JSONL", stored.Seq, err)
		}
		d.add(entry)
		return ctx.Err()
	})
	if err == nil {
		page.end()
	}
	return err
}

func (s *Service) writeJSONL(ctx context.Context, c conversations.Conversation, out io.Writer) error {
	lines, err := jsonl.NewWriter(out, jsonl.Header{
		ID: c.ID, Title: c.Title, Model: c.Model, ReasoningLevel: c.ReasoningLevel, CreatedAt: c.CreatedAt, Leaf: c.Leaf,
	})
	if err != nil {
		return err
	}
	written := map[string]bool{}
	err = s.Store.Entries.Each(ctx, c.ID, c.LastSeq, func(stored journal.Stored) error {
		entry, _ := stored.Decode() // one that this release cannot read is copied all the same
		for _, a := range journal.AttachmentsOf(entry.Payload) {
			if !written[a.ID] {
				if err := s.writeFile(ctx, c, a.ID, lines); err != nil {
					return err
				}
			}
			written[a.ID] = true
		}
		return lines.Entry(stored)
	})
	if err != nil {
		return err
	}
	return lines.Close()
}

// writeFile leaves out an attachment that is gone. It trusts the conversation's
// own row, since the payload may have come from an import.
func (s *Service) writeFile(ctx context.Context, c conversations.Conversation, id string, lines *jsonl.Writer) error {
	gone := func(err error) error {
		if fault.From(err) != nil {
			return nil
		}
		return err
	}
	a, err := s.Store.Attachments.Get(ctx, c.ID, journal.Printable(id))
	if err != nil {
		return gone(err)
	}
	file, err := s.Projects.Open(c, a)
	if err != nil {
		return gone(err)
	}
	info, err := file.Stat()
	if err == nil {
		err = lines.File(jsonl.File{ID: a.ID, Name: a.Name, Size: info.Size()}, file)
	}
	return errors.Join(err, file.Close())
}
