package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/url"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/elowend/elowen/plugins/sdk"
)

const (
	startPatience = time.Minute
	writePatience = 5 * time.Second
	maxWatched    = 50
	// quietTime lets a server follow its syntax errors with the others.
	quietTime = 150 * time.Millisecond
	// fileChanged is LSP's FileChangeType.Changed.
	fileChanged = 2
)

type object = map[string]any

// document is a file with its text.
type document struct{ path, language, text string }

func uriOf(file string) string { return (&url.URL{Scheme: "file", Path: file}).String() }

// pathOf undoes uriOf, however the server has escaped it.
func pathOf(uri string) string {
	if parsed, err := url.Parse(uri); err == nil && parsed.Scheme == "file" {
		return parsed.Path
	}
	return uri
}

// client talks to one server. It keeps one document open, so that for all others
// the server goes by the disk, which commands change too.
type client struct {
	pipe sdk.Pipe
	conn *jsonrpc2.Conn
	// turn holds a token while a call has the server, and guards watched.
	turn    chan struct{}
	watched []string
	// published signals new diagnostics of the open document's version.
	published chan struct{}

	mu      sync.Mutex
	open    string
	version int
	found   []diagnostic
	// versioned says that the server tells which version its diagnostics are for.
	versioned bool
}

func start(ctx context.Context, place sdk.Place, s *server) (*client, error) {
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	root, err := place.Executor.Resolve(ctx, place.Project.Root)
	if err != nil {
		return nil, err
	}
	pipe, err := place.Executor.OpenPipe(ctx, sdk.Program{Command: s.Command, Dir: root, ReadOnly: true})
	if err != nil {
		return nil, err
	}
	c := &client{pipe: pipe, turn: make(chan struct{}, 1), published: make(chan struct{}, 1)}
	c.conn = jsonrpc2.NewConn(context.Background(), jsonrpc2.NewBufferedStream(pipe, jsonrpc2.VSCodeObjectCodec{}), c, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	hello := object{
		"processId": nil, "clientInfo": object{"name": "elowen"}, "rootUri": uriOf(root),
		"workspaceFolders": []object{{"uri": uriOf(root), "name": path.Base(root)}},
		"capabilities": object{"textDocument": object{
			"publishDiagnostics": object{"versionSupport": true},
			"hover":              object{"contentFormat": []string{"markdown", "plaintext"}},
			"documentSymbol":     object{"hierarchicalDocumentSymbolSupport": true},
		}},
	}
	err = place.Executor.UsePipe(ctx, pipe, true, func() error {
		if err := c.call(ctx, "initialize", hello, nil); err != nil {
			return err
		}
		return c.notify(ctx, "initialized", object{})
	})
	if err != nil {
		_ = c.Close() // the first error says more
		return nil, err
	}
	return c, nil
}

func (c *client) Done() <-chan struct{} { return c.conn.DisconnectNotify() }

func (c *client) Close() error {
	_ = c.conn.Close() // it may have ended by itself
	return c.pipe.Close()
}

// send ends a server that has stopped reading, which is the only way to end the write.
func (c *client) send(ctx context.Context, write func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = c.Close() })()
	if err := write(); err != nil {
		return c.ended()
	}
	return nil
}

func (c *client) ended() error {
	return errors.Join(c.Close(), c.pipe.Err(), errors.New("the language server has ended"))
}

func (c *client) notify(ctx context.Context, method string, params object) error {
	return c.send(ctx, func() error { return c.conn.Notify(ctx, method, params) })
}

func (c *client) call(ctx context.Context, method string, params object, result any) error {
	var answer jsonrpc2.Waiter
	err := c.send(ctx, func() (err error) {
		answer, err = c.conn.DispatchCall(ctx, method, params)
		return err
	})
	if err != nil {
		return err
	}
	err = answer.Wait(ctx, result)
	if refusal, is := errors.AsType[*jsonrpc2.Error](err); is {
		return fmt.Errorf("the language server says: %s", refusal.Message)
	} else if errors.Is(err, jsonrpc2.ErrClosed) {
		return c.ended()
	}
	return err
}

// Handle takes diagnostics, and answers every request with nothing.
func (c *client) Handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	var params struct {
		URI         string
		Version     *int
		Diagnostics []diagnostic
		Items       []json.RawMessage
	}
	if request.Params != nil {
		_ = json.Unmarshal(*request.Params, &params) // most have another shape
	}
	if !request.Notif {
		var answer any
		if request.Method == "workspace/configuration" {
			answer = make([]any, len(params.Items))
		}
		go func() { _ = conn.Reply(ctx, request.ID, answer) }() // or both ends could wait to write; it ends with the pipe
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if request.Method != "textDocument/publishDiagnostics" || pathOf(params.URI) != c.open {
		return
	}
	if c.versioned = c.versioned || params.Version != nil; !c.versioned || params.Version != nil && *params.Version == c.version {
		c.found = params.Diagnostics
		select {
		case c.published <- struct{}{}:
		default:
		}
	}
}

// show makes a file the open document, after naming the files that may have changed.
// Those that were the newest last time are among them, since they may be gone.
func (c *client) show(ctx context.Context, file document, newest []string) error {
	changes := []object{}
	for _, changed := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.watched, newest)))) {
		changes = append(changes, object{"uri": uriOf(changed), "type": fileChanged})
	}
	if err := c.notify(ctx, "workspace/didChangeWatchedFiles", object{"changes": changes}); err != nil {
		return err
	}
	c.mu.Lock()
	previous, version := c.open, c.version+1
	c.open, c.version, c.found, c.watched = file.path, version, nil, newest
	select {
	case <-c.published:
	default:
	}
	c.mu.Unlock()

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writePatience) // so that the server has what c.open says
	defer cancel()
	id := object{"uri": uriOf(file.path), "version": version}
	if previous == file.path {
		return c.notify(ctx, "textDocument/didChange", object{"textDocument": id, "contentChanges": []object{{"text": file.text}}})
	} else if previous != "" {
		if err := c.notify(ctx, "textDocument/didClose", object{"textDocument": object{"uri": uriOf(previous)}}); err != nil {
			return err
		}
	}
	id["languageId"], id["text"] = file.language, file.text
	return c.notify(ctx, "textDocument/didOpen", object{"textDocument": id})
}

// diagnostics waits for those of the open document.
func (c *client) diagnostics(ctx context.Context) ([]diagnostic, error) {
	select {
	case <-c.published:
	case <-c.Done():
		return nil, c.ended()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case <-time.After(quietTime):
	case <-ctx.Done():
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.found, nil
}
