package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/coder/websocket"

	"github.com/elowend/elowen/internal/api/contract"
)

// Socket opens a WebSocket at a path under the API's prefix. ctx bounds only the opening.
func (c *Client) Socket(ctx context.Context, path string) (*websocket.Conn, error) {
	//nolint:bodyclose // the library has closed it
	conn, response, err := websocket.Dial(ctx, strings.TrimRight(c.URL, "/")+contract.Prefix+path, &websocket.DialOptions{
		HTTPClient: c.HTTP, HTTPHeader: http.Header{"Authorization": {"Bearer " + c.Token}},
	})
	switch {
	case err == nil:
		return conn, nil
	case response != nil && response.StatusCode >= http.StatusMultipleChoices:
		return nil, problemOf(response)
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // without the whole query
	}
	return nil, fmt.Errorf("%w at %s: %w", ErrUnreachable, c.URL, err)
}
