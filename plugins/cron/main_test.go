package cron_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/testkit/instance"
)

func TestMain(m *testing.M) { instance.Main(m) }

const jobsPath = "/plugins/cron/jobs"

type object = map[string]any

type job struct {
	ID, Kind, Name, URL, Secret, Paused, ProjectID, ConversationID string
	DueAt                                                          time.Time
	Spent                                                          int64
	Yolo                                                           bool
}

type run struct {
	Outcome, Note string
	Times         int
}

func list[T any](s *instance.Session, path string) []T {
	s.T.Helper()
	var answer contract.List[T]
	s.Call(http.MethodGet, path, nil, &answer)
	return answer.Items
}

func add(s *instance.Session, want object) (j job) {
	s.T.Helper()
	s.Call(http.MethodPost, jobsPath, want, &j)
	return j
}

func (j job) path() string { return jobsPath + "/" + j.ID }

// await looks again whenever the account's feed says that something has changed.
func await[T any](s *instance.Session, path string, wanted func(T) bool) T {
	s.T.Helper()
	feed := s.Follow("/events", "")
	defer feed.Close()
	for {
		feed.Until(nil, contract.EventRetryPolicy, contract.EventPlugin, contract.EventAlerts, contract.EventConversation)
		items := list[T](s, path)
		if i := slices.IndexFunc(items, wanted); i >= 0 {
			return items[i]
		}
	}
}

func (j job) await(s *instance.Session, outcome string) run {
	s.T.Helper()
	return await(s, j.path()+"/runs", func(r run) bool { return r.Outcome == outcome })
}

func (j job) messages(s *instance.Session, role string) []contract.Message {
	s.T.Helper()
	return slices.DeleteFunc(list[contract.Message](s, "/conversations/"+j.ConversationID+"/messages"), func(m contract.Message) bool { return m.Role != role })
}

func allowSeconds(s *instance.Session) {
	s.T.Helper()
	var current contract.Revision
	s.Call(http.MethodGet, "/settings/plugins/cron", nil, &current)
	s.Call(http.MethodPatch, "/settings/plugins/cron", object{"revision": current.Revision, "values": object{"shortestSeconds": 1}}, nil)
}

// age stands in for time that passes.
func age(i *instance.Instance, j job, by time.Duration) {
	i.T.Helper()
	_, err := i.OpenStore().DB.Exec(i.T.Context(), `UPDATE plugin_cron.jobs SET due_at = due_at - make_interval(secs => $2) WHERE id = $1`, j.ID, by.Seconds())
	require.NoError(i.T, err)
}

// nudge has the scheduler look, as any change does.
func nudge(s *instance.Session, j job) {
	s.T.Helper()
	s.Call(http.MethodPatch, j.path(), object{}, nil)
}
