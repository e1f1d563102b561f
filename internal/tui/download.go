package tui

import (
	"context"
	"path/filepath"
)

// download saves a command's file in the directory that the chat was started in, and says where.
func (m *model) download(ctx context.Context, path string) (string, error) {
	c, err := m.link.Find()
	if err != nil {
		return "", err
	}
	here, err := filepath.Abs(".")
	if err != nil {
		return "", err
	}
	saved, err := c.Save(ctx, path, here)
	return "Saved " + saved, err
}
