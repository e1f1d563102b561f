package process

import (
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	captureLimit = 8_000_000
	tailLimit    = 2000
)

// capture holds a command's unread output, in bounded memory.
type capture struct {
	mu       sync.Mutex
	unread   strings.Builder
	dropped  bool
	tail     []byte // the last bytes printed, whether kept or not
	total    int64
	progress func(text string)
	shown    int // how much of unread progress has had
}

func (c *capture) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.total += int64(len(data))
	c.tail = append(c.tail, data[max(0, len(data)-tailLimit):]...)
	c.tail = append(c.tail[:0], c.tail[max(0, len(c.tail)-tailLimit):]...)

	kept := min(len(data), captureLimit-c.unread.Len())
	c.dropped = c.dropped || kept < len(data)
	c.unread.Write(data[:kept])
	if c.progress != nil {
		if text := wholeRunes(c.unread.String()[c.shown:]); text != "" {
			c.shown += len(text)
			c.progress(text)
		}
	}
	return len(data), nil
}

// wholeRunes leaves off a last character whose remaining bytes are yet to come.
func wholeRunes(text string) string {
	for i := len(text) - 1; i >= max(0, len(text)-utf8.UTFMax); i-- {
		if utf8.RuneStart(text[i]) {
			if !utf8.FullRuneInString(text[i:]) {
				return text[:i]
			}
			break
		}
	}
	return text
}

// take returns the unread output, which makes room for more.
func (c *capture) take() (text string, partial bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	text, partial = c.unread.String(), c.dropped
	c.unread.Reset()
	c.dropped, c.shown = false, 0
	return text, partial
}

// ending returns the last of the output, and whether more came before it.
func (c *capture) ending() (text string, cut bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return string(c.tail), c.total > int64(len(c.tail))
}

func (c *capture) stopProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress = nil
}
