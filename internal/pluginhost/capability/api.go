package capability

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/elowend/elowen/plugins/sdk"
)

const maxReplyBytes = 64 << 20

type api struct{ plugin }

func (h holder) API() (sdk.API, error) { return give[sdk.API](h, sdk.CanCallAPI, api{h.plugin}) }

func (a api) Call(ctx context.Context, accountID, method, path string, in, out any) (err error) {
	if err := a.requireDaemon(); err != nil {
		return err
	}
	account, err := a.granted(ctx, accountID)
	if err != nil {
		return err
	}
	var body []byte
	if in != nil {
		if body, err = json.Marshal(in); err != nil {
			return err
		}
	}
	// The request takes nothing from the caller's context but its end: no transaction, and no route.
	own, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	request, err := http.NewRequestWithContext(own, method, "http://localhost/api/v1"+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	answer := &reply{header: http.Header{}, status: http.StatusOK}
	a.ServeAs(account, answer, request)
	switch {
	case answer.err != nil:
		return answer.err
	case answer.status >= http.StatusBadRequest:
		var problem struct{ Code, Detail string }
		_ = json.Unmarshal(answer.body.Bytes(), &problem) // the status says enough
		return fmt.Errorf("%s (%d %s)", problem.Detail, answer.status, problem.Code)
	case out == nil || answer.body.Len() == 0:
		return nil
	}
	return json.Unmarshal(answer.body.Bytes(), out)
}

// reply is an [http.ResponseWriter] in memory.
type reply struct {
	header http.Header
	status int
	body   bytes.Buffer
	err    error
}

func (r *reply) Header() http.Header    { return r.header }
func (r *reply) WriteHeader(status int) { r.status = status }

func (r *reply) Write(p []byte) (int, error) {
	if r.body.Len()+len(p) > maxReplyBytes {
		r.err = fmt.Errorf("the reply is %w: the limit is 64 MiB", sdk.ErrTooLarge)
		return 0, r.err
	}
	return r.body.Write(p)
}
