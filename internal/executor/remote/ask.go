package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/wire"
)

const (
	// cancelPatience is how long a server has to answer a cancelled call.
	cancelPatience = 2 * time.Second
	// maxValues bounds what an answer decodes into, which can be twenty times its size.
	maxValues = 1 << 20
)

// ask calls a server, which any account can supply, and so takes nothing on
// trust: it returns soon after ctx ends, and no error passes for the daemon's own.
func ask(ctx context.Context, conn *wire.Conn, method string, params, result any) error {
	var answer json.RawMessage
	answered := make(chan error, 1)
	go func() { answered <- conn.Call(ctx, method, params, &answer) }() // which ends with the connection
	var err error
	select {
	case err = <-answered:
	case <-ctx.Done():
		select {
		case err = <-answered:
		case <-time.After(cancelPatience):
			return fmt.Errorf("the execution target does not answer: %w", ctx.Err())
		}
	}
	switch {
	case fault.From(err) != nil:
		return errors.New(err.Error())
	case err != nil || result == nil:
		return err
	case bytes.Count(answer, []byte(",")) > maxValues:
		return errors.New("the execution target's answer has too many parts: ask for less")
	}
	return json.Unmarshal(answer, result)
}
