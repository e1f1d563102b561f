package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/ids"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/attachments"
	"github.com/elowend/elowen/internal/store/conversations"
)

const (
	// MaxUploadBytes bounds one attachment.
	MaxUploadBytes = 100 << 20

	maxFileNameBytes = 200
	sniffBytes       = 512
	// uploadsDir keeps attachments apart from the stored outputs, which a clear
	// removes. A working directory has one too, for the copies that tools use.
	uploadsDir = "uploads"
)

var (
	// ErrUploadTooLarge refuses an attachment over [MaxUploadBytes].
	ErrUploadTooLarge = fault.New(fault.TooLarge, "upload_too_large", "an upload is at most 100 MiB")

	errPastTheEnd = fault.New(fault.TooLarge, ErrUploadTooLarge.Code, "the upload has more bytes than it was begun with")
)

// Attach stores a whole file for a conversation, or nothing.
func (s *Service) Attach(ctx context.Context, c conversations.Conversation, name string, content io.Reader) (journal.Attachment, error) {
	a, err := s.begin(ctx, c, name, MaxUploadBytes)
	if err != nil {
		return a, err
	}
	if a.Size, err = s.writePart(c, a, 0, content); errors.Is(err, errPastTheEnd) {
		err = ErrUploadTooLarge
	} else if err == nil {
		a, err = s.finish(ctx, c, a)
	}
	if err != nil { // nobody was given its id, and the sweep finds what this leaves
		_ = s.store.Attachments.Delete(context.WithoutCancel(ctx), c.ID, a.ID)
		_ = removeAttachment(a.Path)
	}
	return a, err
}

// BeginUpload announces a file that arrives in parts.
func (s *Service) BeginUpload(ctx context.Context, c conversations.Conversation, name string, size int64) (attachments.Upload, error) {
	if size > MaxUploadBytes {
		return attachments.Upload{}, ErrUploadTooLarge
	}
	a, err := s.begin(ctx, c, name, size)
	if err != nil || size > 0 {
		return attachments.Upload{Attachment: a}, err
	}
	return s.ResumeUpload(ctx, c, a.ID, 0, http.NoBody)
}

// ResumeUpload stores a part, or as much of it as arrives. Parts may overlap, so
// each is safe to repeat, also while an earlier try still hangs.
func (s *Service) ResumeUpload(ctx context.Context, c conversations.Conversation, id string, offset int64, part io.Reader) (attachments.Upload, error) {
	upload, err := s.store.Attachments.Upload(ctx, c.ID, id)
	if err != nil || upload.Complete {
		return upload, err
	} else if offset > upload.Received {
		return upload, fault.New(fault.Conflict, "upload_gap", "the upload has %d bytes, so a part cannot begin at %d", upload.Received, offset)
	}
	written, err := s.writePart(c, upload.Attachment, offset, part)
	ctx = context.WithoutCancel(ctx) // what has arrived counts, also if its sender has left
	if upload.Received = max(upload.Received, offset+written); err != nil || upload.Received < upload.Size {
		return upload, cmp.Or(s.store.Attachments.Advance(ctx, id, upload.Received), err)
	}
	upload.Attachment, err = s.finish(ctx, c, upload.Attachment)
	upload.Complete = err == nil
	return upload, err
}

// Open returns an attachment's file. It follows no link that a command may have
// put in its place.
func (s *Service) Open(c conversations.Conversation, a journal.Attachment) (*os.File, error) {
	file, err := os.OpenInRoot(s.familyDir(c), inFamilyDir(a.Path))
	if err != nil {
		return nil, fault.New(fault.NotFound, "attachment_not_found", "the file of the attachment %q is gone", a.Name)
	}
	return file, nil
}

func (s *Service) familyDir(c conversations.Conversation) string {
	return s.home.Outputs(c.AccountID, c.FamilyID())
}

func inFamilyDir(path string) string { return filepath.Join(uploadsDir, filepath.Base(path)) }

func (s *Service) begin(ctx context.Context, c conversations.Conversation, name string, size int64) (journal.Attachment, error) {
	a := journal.Attachment{ID: ids.New(), Name: fileName(name), Size: size}
	a.Path = filepath.Join(s.familyDir(c), uploadsDir, a.ID+"-"+a.Name)
	return a, s.store.Attachments.Begin(ctx, c.ID, a)
}

// writePart returns how many bytes are safely stored, also with an error.
func (s *Service) writePart(c conversations.Conversation, a journal.Attachment, offset int64, part io.Reader) (int64, error) {
	file, err := openForWriting(s.familyDir(c), inFamilyDir(a.Path))
	if err != nil {
		return 0, fmt.Errorf("store an upload: %w", err)
	}
	written, err := io.Copy(io.NewOffsetWriter(file, offset), io.LimitReader(part, a.Size-offset))
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return 0, fmt.Errorf("store an upload: %w", err)
	}
	if extra, _ := io.CopyN(io.Discard, part, 1); err == nil && extra > 0 {
		return 0, errPastTheEnd
	}
	return written, err
}

func openForWriting(dir, name string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Join(dir, uploadsDir), 0o700); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	return root.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o600)
}

func (s *Service) finish(ctx context.Context, c conversations.Conversation, a journal.Attachment) (_ journal.Attachment, err error) {
	if a.MediaType, err = s.sniff(c, a); err != nil {
		return a, err
	}
	return a, s.store.Attachments.Finish(ctx, a)
}

// sniff takes the media type from the content, because a provider refuses a mislabelled image.
func (s *Service) sniff(c conversations.Conversation, a journal.Attachment) (string, error) {
	file, err := s.Open(c, a)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	start, err := io.ReadAll(io.LimitReader(file, sniffBytes))
	if err != nil {
		return "", fmt.Errorf("read an upload: %w", err)
	}
	return http.DetectContentType(start), nil
}

// removeAttachment follows no link out of the family's directory.
func removeAttachment(path string) error {
	root, err := os.OpenRoot(filepath.Dir(filepath.Dir(path)))
	if err == nil {
		err = errors.Join(root.Remove(inFamilyDir(path)), root.Close())
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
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
