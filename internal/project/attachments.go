package project

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/ids"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/conversations"
)

const (
	// MaxUploadBytes bounds one attachment.
	MaxUploadBytes = 100 << 20

	maxFileNameBytes = 200
	sniffBytes       = 512
	// uploadsDir keeps uploads apart from the stored outputs, which a clear removes.
	uploadsDir = "uploads"
)

// ErrUploadTooLarge refuses an attachment over [MaxUploadBytes].
var ErrUploadTooLarge = fault.New(fault.TooLarge, "upload_too_large", "an upload is at most 100 MiB")

// Attach stores a file where the conversation's tools can read it. Its media
// type comes from its content, because a provider refuses a mislabelled image.
func (s *Service) Attach(ctx context.Context, c conversations.Conversation, name string, content io.Reader) (journal.Attachment, error) {
	buffered := bufio.NewReader(content)
	start, err := buffered.Peek(sniffBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return journal.Attachment{}, fmt.Errorf("read an upload: %w", err)
	}
	a := journal.Attachment{ID: ids.New(), Name: fileName(name), MediaType: http.DetectContentType(start)}
	a.Path = filepath.Join(s.home.Outputs(c.AccountID, c.ID), uploadsDir, a.ID+"-"+a.Name)
	if a.Size, err = writeUpload(a.Path, buffered); err == nil {
		err = s.store.Attachments.Create(ctx, c.ID, a)
	}
	if err != nil {
		_ = os.Remove(a.Path) // nobody was given its id
	}
	return a, err
}

// Open returns an attachment's file. It follows no link that a command may have
// put in its place.
func (s *Service) Open(c conversations.Conversation, a journal.Attachment) (*os.File, error) {
	file, err := os.OpenInRoot(s.home.Outputs(c.AccountID, c.ID), filepath.Join(uploadsDir, filepath.Base(a.Path)))
	if err != nil {
		return nil, fault.New(fault.NotFound, "attachment_not_found", "the file of the attachment %q is gone", a.Name)
	}
	return file, nil
}

func writeUpload(path string, content io.Reader) (int64, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return 0, fmt.Errorf("store an upload: %w", err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return 0, fmt.Errorf("store an upload: %w", err)
	}
	size, err := io.Copy(file, io.LimitReader(content, MaxUploadBytes+1))
	if size > MaxUploadBytes {
		return 0, errors.Join(ErrUploadTooLarge, file.Close())
	}
	return size, errors.Join(err, file.Sync(), file.Close())
}

// fileName keeps the last part of whatever a client calls a file.
func fileName(name string) string {
	name = path.Base(strings.ReplaceAll(name, `\`, "/"))
	name = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == '/' {
			return -1
		}
		return r
	}, name)
	if name = strings.ToValidUTF8(name[max(0, len(name)-maxFileNameBytes):], ""); strings.Trim(name, ". ") == "" {
		return "upload"
	}
	return name
}
