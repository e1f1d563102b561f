package project

import (
	"io"
	"path/filepath"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/conversations"
)

// StoreImported writes the file of an attachment that has an id, a name and a size,
// for a conversation that does not exist yet. The caller has checked the id, and adds the row.
func (s *Service) StoreImported(c conversations.Conversation, a journal.Attachment, content io.Reader) (_ journal.Attachment, err error) {
	if a.Size > MaxUploadBytes {
		return a, ErrUploadTooLarge
	}
	a.Name = fileName(a.Name)
	a.Path = filepath.Join(s.familyDir(c), uploadsDir, a.ID+"-"+a.Name)
	if _, err = s.writePart(c, a, 0, content); err == nil {
		a.MediaType, err = s.sniff(c, a)
	}
	return a, err
}
