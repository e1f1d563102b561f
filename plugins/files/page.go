package files

import (
	"fmt"
	"strconv"
	"strings"
)

// noticeRoom is enough for the notice that ends a page.
const noticeRoom = 100

// page collects a range of numbered lines from a text that comes in pieces.
type page struct {
	first, limit int
	room         int // in bytes, with numbers and notices

	text     []byte
	lines    int  // begun so far, on the page or not
	midLine  bool // the last piece ended inside a line
	fitting  int  // how many of the page's lines fit beside a notice
	overflow bool
}

func (p *page) feed(piece string) {
	if p.text == nil {
		p.text = make([]byte, 0, min(p.room, len(piece)+len(piece)/8+16))
	}
	for line := range strings.Lines(piece) {
		begins := !p.midLine
		if begins {
			p.lines++
		}
		p.midLine = line[len(line)-1] != '\n'
		if p.lines >= p.first && !p.isFull() {
			p.add(line, begins)
		}
	}
}

func (p *page) add(line string, begins bool) {
	if begins {
		p.text = append(strconv.AppendInt(p.text, int64(p.lines), 10), '\t')
	}
	line = strings.ToValidUTF8(line, "\uFFFD")
	if p.overflow = len(p.text)+len(line) > p.room; p.overflow {
		return
	}
	p.text = append(p.text, line...)
	if len(p.text)+noticeRoom <= p.room {
		p.fitting = p.lines - p.first + 1
	}
}

// isFull reports whether more text could add nothing to the page.
func (p *page) isFull() bool { return p.overflow || p.lines-p.first >= p.limit }

// render returns the page. If the text was fed completely, its length is known.
func (p *page) render(complete bool) (string, error) {
	switch {
	case p.lines == 0:
		return "[The file is empty.]", nil
	case p.lines < p.first:
		return "", fmt.Errorf("has %s, so offset %d is past its end", counted(p.lines, "line"), p.first)
	case !p.overflow && p.isFull():
		total := ""
		if complete {
			total = " of " + strconv.Itoa(p.lines)
		}
		next := p.first + p.limit
		p.text = fmt.Appendf(p.text, "[Lines %d-%d%s. Continue with offset=%d.]", p.first, next-1, total, next)
	}
	switch {
	case !p.overflow && len(p.text) <= p.room:
		return string(p.text), nil
	case p.fitting == 0:
		return "", fmt.Errorf("line %d alone is over the limit of %d bytes for a page, so nothing was read: "+
			"look into it with Grep or a shell command such as cut -c, or go on with offset=%d", p.first, p.room, p.first+1)
	default:
		return "", fmt.Errorf("this page is over the limit of %d bytes, so nothing was read: "+
			"use offset=%d and limit=%d or less, or find the lines that you need with Grep", p.room, p.first, p.fitting)
	}
}
