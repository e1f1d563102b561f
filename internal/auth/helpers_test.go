package auth_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/testkit/instance"
	"github.com/elowend/elowen/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// start runs a daemon on a clock of the test's, with an account named ada.
func start(t *testing.T, env ...string) (*instance.Instance, *instance.Clock, contract.User) {
	t.Helper()
	i, clock := instance.New(t), new(instance.Clock)
	i.Now, i.Env = clock.Now, env
	i.StartInProcess()
	return i, clock, i.AddUser(contract.NewUser{Username: "ada"})
}

func ada(code string) contract.Login {
	return contract.Login{Username: "ada", Password: instance.Password, Code: code}
}

// try makes a request, and returns "ok" or the code of its refusal.
func try(s *instance.Session, method, path string, in any) string {
	err := s.Client.Call(s.Context, method, path, in, nil)
	if problem, ok := errors.AsType[*contract.Problem](err); ok {
		return problem.Code
	} else if err != nil {
		return err.Error()
	}
	return "ok"
}

func logIn(i *instance.Instance, with contract.Login) string {
	return try(i.Browser(), http.MethodPost, "/auth/login", with)
}

func whoAmI(s *instance.Session) string { return try(s, http.MethodGet, "/me", nil) }

// race makes attempts at once, and counts their outcomes.
func race(attempts int, attempt func() string) map[string]int {
	var all sync.WaitGroup
	outcomes := make([]string, attempts)
	for n := range outcomes {
		all.Go(func() { outcomes[n] = attempt() })
	}
	all.Wait()
	counts := map[string]int{}
	for _, outcome := range outcomes {
		counts[outcome]++
	}
	return counts
}

type answer struct {
	status int
	header http.Header
}

func post(i *instance.Instance, path string, in any, header http.Header) answer {
	i.T.Helper()
	body, err := json.Marshal(in)
	require.NoError(i.T, err)
	response, err := i.Browser().Client.Do(i.Context, http.MethodPost, path, bytes.NewReader(body), header)
	require.NoError(i.T, err)
	defer response.Body.Close()
	return answer{response.StatusCode, response.Header}
}

// auditLog returns the records, newest first, their actions and their JSON.
func auditLog(i *instance.Instance) (records []contract.AuditRecord, actions []string, text string) {
	i.T.Helper()
	records, err := client.All[contract.AuditRecord](i.Context, i.Client, "/audit")
	require.NoError(i.T, err)
	for _, record := range records {
		actions = append(actions, record.Action)
	}
	data, err := json.Marshal(records)
	require.NoError(i.T, err)
	return records, actions, string(data)
}

func methods(s *instance.Session) (m contract.LoginMethods) {
	s.T.Helper()
	s.Call(http.MethodGet, "/auth/methods", nil, &m)
	return m
}
