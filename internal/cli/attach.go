package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/elowend/elowen/internal/project"
)

// checkAttachments refuses files before anything is started for them.
func checkAttachments(files []string) error {
	for _, file := range files {
		switch info, err := os.Stat(file); {
		case err != nil:
			return fmt.Errorf("cannot attach a file: %w", err)
		case !info.Mode().IsRegular():
			return fmt.Errorf("cannot attach %s: it is not a regular file", file)
		case info.Size() > project.MaxUploadBytes:
			return fmt.Errorf("cannot attach %s: %w", file, project.ErrUploadTooLarge)
		}
	}
	return nil
}

// readFile refuses a file over a limit without reading the rest of it.
func readFile(name string, limitKiB int64) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, limitKiB<<10+1))
	if int64(len(data)) > limitKiB<<10 {
		return nil, fmt.Errorf("%s is over the limit of %d KiB", name, limitKiB)
	}
	return data, err
}

// upload stores files in the conversation at path, and returns their ids.
func (a *app) upload(ctx context.Context, path string, files []string) (ids []string, err error) {
	ids = make([]string, len(files))
	for i, file := range files {
		err := a.link().Persist(ctx, func() (err error) {
			ids[i], err = a.uploadOne(ctx, path, file)
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("cannot attach %s: %w", file, err)
		}
	}
	return ids, nil
}

func (a *app) uploadOne(ctx context.Context, path, file string) (string, error) {
	c, err := a.connect()
	if err != nil {
		return "", err
	}
	content, err := os.Open(file)
	if err != nil {
		return "", err
	}
	defer func() { _ = content.Close() }()
	attachment, err := c.Upload(ctx, path+"/attachments", filepath.Base(file), content)
	return attachment.ID, err
}
