package composer

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	historyEntries = 1000
	// longestSaved keeps large pastes out of the file. They are recalled until the chat ends.
	longestSaved = 64 << 10
)

// History is what was sent before. Its file holds a JSON string a line, and
// chats that run at the same time each append to it.
type History struct {
	path    string
	entries []string
	// Err is the latest failure to read or write the file.
	Err error
}

// LoadHistory reads a file that need not exist. Without a path, nothing is saved.
func LoadHistory(path string) *History {
	h := &History{path: path}
	data, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		h.Err = err
	}
	lines := bytes.SplitAfter(data, []byte("\n"))
	latest := lines[max(0, len(lines)-1-historyEntries):]
	for _, line := range latest {
		if entry := ""; json.Unmarshal(line, &entry) == nil {
			h.entries = append(h.entries, entry)
		}
	}
	if len(lines) > 2*historyEntries {
		if h.Err = os.WriteFile(path+".new", bytes.Join(latest, nil), 0o600); h.Err == nil {
			h.Err = os.Rename(path+".new", path)
		}
	}
	return h
}

// Add keeps an entry, unless it is blank or repeats the last.
func (h *History) Add(entry string) {
	if strings.TrimSpace(entry) == "" || (len(h.entries) > 0 && h.entries[len(h.entries)-1] == entry) {
		return
	}
	if h.entries = append(h.entries, entry); h.path != "" && len(entry) <= longestSaved {
		h.Err = h.save(entry)
	}
}

func (h *History) save(entry string) error {
	if err := os.MkdirAll(filepath.Dir(h.path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(entry), file.Close())
}
