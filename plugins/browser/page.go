package browser

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/elowend/elowen/plugins/sdk"
)

const (
	// settlePause gives a page's scripts time to react, and loadPatience bounds the wait for a slow one.
	settlePause  = 200 * time.Millisecond
	loadPatience = 10 * time.Second
)

var errTabClosed = errors.New("the page has closed")

//go:embed page.js
var pageScript string

// page is a tab that takes commands.
type page struct {
	*chromium
	tab
}

func (p page) do(ctx context.Context, method string, params object) error {
	return p.ask(ctx, method, params, nil)
}

func (p page) ask(ctx context.Context, method string, params object, result any) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(p.tab.life, func() { cancel(errTabClosed) })()
	err := p.call(ctx, p.session, method, params, result)
	if err != nil && p.tab.life.Err() != nil {
		return errTabClosed
	}
	return err
}

// run calls a function of page.js, in a world that the page's own scripts cannot reach.
func (p page) run(ctx context.Context, result any, function string, arguments ...any) error {
	var world struct{ ExecutionContextID int }
	if err := p.ask(ctx, "Page.createIsolatedWorld", object{"frameId": p.id, "worldName": "elowen"}, &world); err != nil {
		return err
	}
	var answer struct {
		Result           struct{ Value json.RawMessage }
		ExceptionDetails *struct{ Exception struct{ Description string } }
	}
	if err := p.ask(ctx, "Runtime.callFunctionOn", object{
		"functionDeclaration": pageScript, "executionContextId": world.ExecutionContextID, "returnByValue": true,
		"arguments": []object{{"value": function}, {"value": append([]any{}, arguments...)}},
	}, &answer); err != nil {
		return err
	} else if thrown := answer.ExceptionDetails; thrown != nil {
		cause, _, _ := strings.Cut(strings.TrimPrefix(thrown.Exception.Description, "Error: "), "\n")
		return errors.New(cause)
	}
	return json.Unmarshal(answer.Result.Value, result)
}

// open is the only way in for an address. Chromium itself keeps a web page from leading to a file.
func (p page) open(ctx context.Context, address string) error {
	parsed, err := sdk.ParseWebURL(address)
	if err != nil {
		return err
	}
	p.closeOthers(ctx)
	var outcome struct{ ErrorText string }
	switch err := p.ask(ctx, "Page.navigate", object{"url": parsed.String()}, &outcome); {
	case err != nil || outcome.ErrorText == "":
		return err
	case outcome.ErrorText == "net::ERR_TUNNEL_CONNECTION_FAILED":
		return fmt.Errorf("%s cannot be reached: it is down, or is neither public nor in the setting networkAllow", parsed.Host)
	}
	return fmt.Errorf("the page did not open: %s", outcome.ErrorText)
}

type point struct{ X, Y float64 }

func (p page) click(ctx context.Context, at point) error {
	mouse := func(kind, button string) error {
		return p.do(ctx, "Input.dispatchMouseEvent", object{"type": kind, "x": at.X, "y": at.Y, "button": button, "clickCount": 1})
	}
	return cmp.Or(mouse("mouseMoved", "none"), mouse("mousePressed", "left"), mouse("mouseReleased", "left"))
}

func (p page) insert(ctx context.Context, text string) error {
	return p.do(ctx, "Input.insertText", object{"text": text})
}

// keystroke is a key as a browser's keydown event names it.
type keystroke struct {
	Key     string
	KeyCode int
	// Modifiers adds 1 for Alt, 2 for Control and 8 for Shift.
	Modifiers int
	// Text is what the key types.
	Text string
}

var enter = keystroke{Key: "Enter", KeyCode: 13, Text: "\r"}

func (p page) press(ctx context.Context, k keystroke) error {
	key := func(kind, text string) error {
		return p.do(ctx, "Input.dispatchKeyEvent", object{"type": kind, "key": k.Key, "windowsVirtualKeyCode": k.KeyCode, "modifiers": k.Modifiers, "text": text})
	}
	return cmp.Or(key("keyDown", k.Text), key("keyUp", ""))
}

func (p page) screenshot(ctx context.Context) ([]byte, error) {
	var shot struct{ Data []byte }
	err := p.ask(ctx, "Page.captureScreenshot", object{"format": "jpeg", "quality": 75}, &shot)
	return shot.Data, err
}

// reading is a page as text.
type reading struct {
	Title, URL, Text string
	Loaded           bool
	LastRef          int
}

func (c *chromium) readPage(ctx context.Context) (r reading, _ error) {
	p, err := c.page(ctx)
	if err == nil {
		err = p.run(ctx, &r, "read", c.lastRef)
	}
	c.lastRef = max(c.lastRef, r.LastRef)
	r.Loaded = r.Loaded && !c.tabs.newest().loading
	return r, err
}

// settled reads the page that an action has led to. Until that has loaded, reading it may fail.
func (c *chromium) settled(ctx context.Context) (reading, error) {
	for deadline := time.Now().Add(loadPatience); ; {
		select {
		case <-time.After(settlePause):
		case <-ctx.Done():
			return reading{}, context.Cause(ctx)
		}
		if r, err := c.readPage(ctx); r.Loaded || c.life.Err() != nil || time.Now().After(deadline) {
			return r, err
		}
	}
}
