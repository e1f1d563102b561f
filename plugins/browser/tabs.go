package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
)

// The size of a page, in pixels.
const width, height = 1280, 800

// tabs follows what Chromium says of its pages. The newest is the one in use, so
// a link that opens a window is followed, and closing that leads back.
type tabs struct {
	// attaching is held while a tab is prepared, and guards discovering.
	attaching   sync.Mutex
	discovering bool

	mu   sync.Mutex
	open []*tab
	// dialogs are those that were answered since the agent last heard of any.
	dialogs []string
}

type tab struct {
	id, session string
	loading     bool
	// life ends when it closes, after which it answers nothing.
	life context.Context
	end  context.CancelFunc
}

func (t *tabs) locked(do func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	do()
}

// newest returns a copy, which is zero if there is none.
func (t *tabs) newest() (newest tab) {
	t.locked(func() {
		if len(t.open) > 0 {
			newest = *t.open[len(t.open)-1]
		}
	})
	return newest
}

func (t *tabs) change(id string, change func(*tab)) {
	t.locked(func() {
		if i := slices.IndexFunc(t.open, func(open *tab) bool { return open.id == id }); i >= 0 {
			change(t.open[i])
		}
	})
}

func (t *tabs) add(id string) {
	life, end := context.WithCancel(context.Background())
	t.locked(func() { t.open = append(t.open, &tab{id: id, life: life, end: end}) })
}

func (t *tabs) remove(id string) {
	t.change(id, func(open *tab) { open.end() })
	t.locked(func() { t.open = slices.DeleteFunc(t.open, func(open *tab) bool { return open.id == id }) })
}

// notice takes an event. It runs in the reader, so it cannot wait for an answer.
func (c *chromium) notice(event message) {
	const maxDialogs = 5
	var about struct {
		TargetInfo                       struct{ TargetID, Type, Subtype string }
		TargetID, FrameID, Type, Message string
	}
	_ = json.Unmarshal(event.Params, &about) // other events have other shapes
	switch t := &c.tabs; event.Method {
	case "Target.targetCreated":
		if about.TargetInfo.Type == "page" && about.TargetInfo.Subtype == "" {
			t.add(about.TargetInfo.TargetID)
		}
	case "Target.targetDestroyed":
		t.remove(about.TargetID)
	case "Page.frameStartedLoading", "Page.frameStoppedLoading": // a tab's main frame has its id
		t.change(about.FrameID, func(open *tab) { open.loading = event.Method == "Page.frameStartedLoading" })
	case "Page.javascriptDialogOpening": // which halts its page until it is answered
		t.locked(func() {
			if len(t.dialogs) < maxDialogs {
				t.dialogs = append(t.dialogs, fmt.Sprintf("The page showed a dialog (%s), which was accepted: %.300q", about.Type, about.Message))
			}
		})
		_ = c.send(message{Session: event.Session, Method: "Page.handleJavaScriptDialog", Params: []byte(`{"accept":true}`)})
	}
}

// page returns the tab in use. It opens one if there is none.
func (c *chromium) page(ctx context.Context) (page, error) {
	c.tabs.attaching.Lock()
	defer c.tabs.attaching.Unlock()
	if !c.tabs.discovering {
		if err := cmp.Or(
			c.call(ctx, "", "Browser.setDownloadBehavior", object{"behavior": "deny"}, nil),
			c.call(ctx, "", "Target.setDiscoverTargets", object{"discover": true}, nil),
		); err != nil {
			return page{}, err
		}
		c.tabs.discovering = true
	}
	if c.tabs.newest().id == "" { // the event of its creation comes before the answer
		if err := c.call(ctx, "", "Target.createTarget", object{"url": "about:blank"}, nil); err != nil {
			return page{}, err
		}
	}
	p := page{c, c.tabs.newest()}
	if p.id == "" {
		return p, errTabClosed
	} else if p.session != "" {
		return p, nil
	}
	var attached struct{ SessionID string }
	if err := c.call(ctx, "", "Target.attachToTarget", object{"targetId": p.id, "flatten": true}, &attached); err != nil {
		return p, err
	}
	p.session = attached.SessionID
	err := cmp.Or(
		p.do(ctx, "Page.enable", nil),
		p.do(ctx, "Page.setInterceptFileChooserDialog", object{"enabled": true}), // so that no file of the server's is chosen
		p.do(ctx, "Emulation.setDeviceMetricsOverride", object{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false}),
	)
	if err == nil {
		c.tabs.change(p.id, func(open *tab) { open.session = p.session })
	}
	return p, err
}

// closeOthers keeps windows from piling up.
func (p page) closeOthers(ctx context.Context) {
	var open []*tab
	p.tabs.locked(func() { open = slices.Clone(p.tabs.open) })
	for _, other := range open {
		if other.id != p.id {
			_ = p.call(ctx, "", "Target.closeTarget", object{"targetId": other.id}, nil) // it may have closed itself
		}
	}
}
