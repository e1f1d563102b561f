package api_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

// begin sends the head of a request, and leaves the rest to the test.
func begin(s *instance.Session, pattern, header string) *net.TCPConn {
	s.T.Helper()
	host := strings.TrimPrefix(s.Client.URL, "http://")
	conn, err := net.Dial("tcp", host)
	require.NoError(s.T, err)
	s.T.Cleanup(func() { _ = conn.Close() })
	require.NoError(s.T, conn.SetDeadline(time.Now().Add(time.Minute)))
	_, err = fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n%s\r\n\r\n",
		strings.Replace(pattern, " ", " "+contract.Prefix, 1), host, s.Client.Token, header)
	require.NoError(s.T, err)
	tcp, _ := conn.(*net.TCPConn)
	return tcp
}

func finish(t *testing.T, conn net.Conn, body string) answer {
	t.Helper()
	_, err := io.WriteString(conn, body)
	require.NoError(t, err)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	return read(t, response)
}

func TestBodyLimits(t *testing.T) {
	t.Parallel()
	i := instance.New(t).StartInProcess()
	const create, most = "POST /conversations", 4 << 20
	full := "{}" + strings.Repeat(" ", most-2)
	raw(i.Session, create, full).is(t, 201, "")
	unsent := finish(t, begin(i.Session, create, "Content-Length: "+strconv.Itoa(most+1)), "")
	assert.Contains(t, unsent.is(t, 413, "body_too_large").body, "4 MiB")
	finish(t, begin(i.Session, create, "Transfer-Encoding: chunked"), fmt.Sprintf("%x\r\n%s \r\n0\r\n\r\n", most+1, full)).is(t, 413, "body_too_large")

	nested := func(levels int) string {
		return `{"title":` + strings.Repeat("[", levels-1) + strings.Repeat("]", levels-1) + "}"
	}
	raw(i.Session, create, nested(64)).is(t, 422, "invalid_request", "deep enough, but no title")
	assert.Contains(t, raw(i.Session, create, nested(65)).is(t, 400, "body_too_deep").body, "64 levels")
	raw(i.Session, create, `{"title":"\"`+strings.Repeat("[", 100)+`"}`).is(t, 201, "", "brackets in a string are no levels")
}

func TestUploadLimit(t *testing.T) {
	t.Parallel()
	i, _, c := start(t, agreeable())
	const most = 100 << 20
	upload := "POST " + c.Path("/attachments?name=large")
	unsent := finish(t, begin(i.Session, upload, "Content-Length: "+strconv.Itoa(most+1)), "")
	assert.Contains(t, unsent.is(t, 413, "upload_too_large").body, "100 MiB")

	for _, arrives := range []int{9, 999} {
		broken := begin(i.Session, upload, "Content-Length: 1000\r\nExpect: 100-continue")
		_, err := io.ReadFull(broken, make([]byte, len("HTTP/1.1 100 Continue\r\n\r\n")))
		require.NoError(t, err)
		_, err = broken.Write(make([]byte, arrives))
		require.NoError(t, err)
		require.NoError(t, broken.CloseWrite())
		response, err := http.ReadResponse(bufio.NewReader(broken), nil)
		require.NoError(t, err)
		read(t, response).is(t, 400, "incomplete_upload", arrives)
	}
	kept, err := os.ReadDir(filepath.Join(i.Outputs(c), "uploads"))
	require.NoError(t, err)
	assert.Empty(t, kept)

	whole, piece := begin(i.Session, upload, "Content-Length: "+strconv.Itoa(most)), make([]byte, most/100)
	for range 100 {
		_, err := whole.Write(piece)
		require.NoError(t, err)
	}
	assert.Contains(t, finish(t, whole, "").is(t, 201, "").body, strconv.Itoa(most))
}

func TestTextAndQueueLimits(t *testing.T) {
	t.Parallel()
	i, _, _ := start(t, scripted.Sequence(bash("touch file")))
	c := i.Converse(contract.NewConversation{})
	c.Send("go")
	c.Await("waiting")
	send := func(text, clientID string) answer {
		return raw(i.Session, "POST "+c.Path("/messages"), fmt.Sprintf(`{"text":"%s","clientId":"%s"}`, text, clientID))
	}

	longest := strings.Repeat("é", 1<<19)
	assert.Contains(t, send(longest+"x", "").is(t, 413, "text_too_large").body, "1 MiB")
	for n := range 255 {
		send("queued", strconv.Itoa(n)).is(t, 202, "")
	}
	send(longest, "").is(t, 202, "")
	assert.Contains(t, send("one more", "").is(t, 429, "inbox_full").body, "256")
	send("queued", "0").is(t, 202, "", "a repeat takes no room")
	assert.Len(t, c.Await("waiting").Queued, 256)

	c.Stop()
	c.Await("idle")
	messages := c.Messages()
	assert.Len(t, messages, 256+4, "a full queue can still be stopped, and loses nothing")
}

func TestStreamLimit(t *testing.T) {
	t.Parallel()
	i, _, c := start(t, agreeable())
	for range 63 {
		i.Follow("/events", "")
	}
	last := i.Follow(c.Path("/events"), "")
	assert.Contains(t, raw(i.Session, "GET /events", "").is(t, 429, "too_many_streams").body, "64")
	member(i).Follow("/events", "")

	c.Call(http.MethodDelete, c.Path(""), nil, nil)
	last.Until(nil, contract.EventDeleted)
	_, err := last.Next()
	require.Error(t, err)
	i.Follow("/events", "")
}

func TestBadInputHasAStableCode(t *testing.T) {
	t.Parallel()
	i, _, c := start(t, agreeable())
	send := "POST " + c.Path("/messages")
	for _, bad := range []struct {
		pattern, body string
		status        int
		code          string
	}{
		{"GET /nothing", "", 404, "route_not_found"},
		{"PUT /conversations", "", 405, "method_not_allowed"},
		{send, `{"text":"cut`, 400, "malformed_json"},
		{send, `{"text":"a"} {}`, 400, "malformed_json"},
		{send, "{\"text\":\"\xff\"}", 400, "malformed_json"},
		{send, `[]`, 422, "invalid_request"},
		{send, `null`, 422, "invalid_request"},
		{send, `{"text":7}`, 422, "invalid_request"},
		{send, `{"txet":"a"}`, 422, "invalid_request"},
		{send, `{"text":" \n"}`, 422, "empty_message"},
		{send, `{"text":"a","clientId":"\u0000"}`, 422, "invalid_client_id"},
		{send, `{"attachments":["\u0000"]}`, 422, "attachment_not_found"},
		{"GET /conversations/a%00b", "", 400, "invalid_url"},
		{"POST /waits/%FF/answer", "", 400, "invalid_url"},
		{"GET /conversations?workDir=%00", "", 400, "invalid_url"},
		{"GET /conversations?workDir=%zz", "", 400, "invalid_url"},
		{"GET /conversations?cursor=x", "", 422, "invalid_cursor"},
		{"GET /conversations?limit=0", "", 422, "invalid_request"},
		{"GET " + c.Path("/messages?cursor=x"), "", 422, "invalid_cursor"},
		{"GET " + c.Path("/messages?cursor=-1"), "", 422, "invalid_cursor"},
		{"POST " + c.Path("/attachments"), "no name", 422, "invalid_request"},
		{"PATCH " + c.Path(""), `{"title":" "}`, 422, "empty_title"},
		{"PATCH " + c.Path(""), `{"searchPath":"\u0000"}`, 422, "invalid_text"},
		{"PATCH " + c.Path(""), `{"reasoningLevel":"huge"}`, 422, "unknown_reasoning_level"},
		{"PATCH /me", `{"instructions":"\u0000"}`, 422, "invalid_text"},
		{"POST /conversations", `{"title":"a\u0000"}`, 422, "invalid_text"},
		{"POST /conversations", `{"projectId":"\u0000"}`, 404, "project_not_found"},
		{"POST /conversations", `{"workDir":"/\u0000"}`, 422, "invalid_directory"},
		{"POST /conversations", `{"workDir":"relative"}`, 422, "invalid_directory"},
		{"POST /conversations", `{"model":"invented"}`, 422, "unknown_model"},
		{"POST /conversations", `{"core":"invented"}`, 422, "unknown_core"},
		{"POST /rules", `{"tool":"","action":"allow"}`, 422, "invalid_rule"},
		{"POST /providers", `{"name":"p","api":"anthropic","baseUrl":"ftp://localhost","models":[{"id":"m"}]}`, 422, "invalid_provider"},
		{"POST /providers/anthropic/accounts", `{"label":"blank","apiKey":" "}`, 422, "invalid_provider"},
		{"POST /providers/invented/test", "", 404, "provider_not_found"},
	} {
		raw(i.Session, bad.pattern, bad.body).is(t, bad.status, bad.code, bad.pattern, bad.body)
	}
	assert.Empty(t, c.Messages())
	assert.NotContains(t, raw(i.Session, "POST /providers", `{"name":7,"apiKey":"a-secret","extra":1}`).is(t, 422, "invalid_request").body, "a-secret")
}

func TestBodiesAsPeopleSendThem(t *testing.T) {
	t.Parallel()
	i, model, c := start(t, agreeable())
	raw(i.Session, "POST "+c.Path("/messages"), "\uFEFF{\r\n\"text\": \"a\\u0000b\"\r\n}\r\n", "Content-Type", "application/x-www-form-urlencoded").is(t, 202, "")
	c.Await("idle")
	assert.Equal(t, "a\uFFFDb", c.Messages()[0].Text)
	assert.Len(t, model.Requests(), 1)
}
