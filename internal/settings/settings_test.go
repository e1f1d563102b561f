package settings_test

import (
	"encoding/json"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/settings"
	"github.com/elowend/elowen/internal/store"
	stored "github.com/elowend/elowen/internal/store/settings"
	"github.com/elowend/elowen/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// open starts the service on a stored document, at revision 2.
func open(t *testing.T, document string) (*settings.Service, *stored.Store, *strings.Builder) {
	s, log := store.New(pgtest.Open(t)), new(strings.Builder)
	require.NoError(t, s.Settings.Replace(t.Context(), document, 1))
	service, err := settings.Open(t.Context(), s, slog.New(slog.NewTextHandler(log, nil)), func(_, _ *settings.Snapshot) {})
	require.NoError(t, err)
	return service, s.Settings, log
}

func patch(t *testing.T, text string) (p settings.Patch) {
	require.NoError(t, json.Unmarshal([]byte(text), &p))
	return p
}

func TestAWriteNamesItsRevisionAndKeepsUnknownKeys(t *testing.T) {
	t.Parallel()
	service, store, log := open(t, `{"fromTheFuture":[1],"maxSteps":9}`)
	assert.Contains(t, log.String(), "fromTheFuture")

	after, err := service.Update(t.Context(), 2, patch(t, `{"maxSteps":null,"timezone":"UTC"}`))
	require.NoError(t, err)
	assert.Equal(t, 200, after.MaxSteps)
	_, err = service.Update(t.Context(), 2, patch(t, `{"maxSteps":5}`))
	assert.ErrorIs(t, err, stored.ErrStale)

	document, _, err := store.Get(t.Context())
	require.NoError(t, err)
	assert.JSONEq(t, `{"fromTheFuture":[1],"timezone":"UTC"}`, document)
}

func TestAWrongValueIsRefusedByName(t *testing.T) {
	t.Parallel()
	service, _, _ := open(t, "{}")
	for text, cause := range map[string]string{
		`{"maxStep":1}`: "maxStep", `{"MAXSTEPS":1}`: "MAXSTEPS", `{"maxSteps":0}`: "maxSteps", `{"maxSteps":"9"}`: "maxSteps",
		`{"timezone":"Mars/Base"}`: "Mars/Base", `{"retry":{"maxAttempts":0}}`: "maxAttempts", `{"retry":{"tries":1}}`: "tries",
	} {
		_, err := service.Update(t.Context(), 0, patch(t, text))
		assert.ErrorContains(t, err, cause)
	}
	assert.EqualValues(t, 2, service.Current().Revision)
}

func TestTheRetryPolicysRevisionRisesOnlyWhenItChanges(t *testing.T) {
	t.Parallel()
	service, _, _ := open(t, "{}")
	var revisions []int64
	for _, text := range []string{`{"maxSteps":5}`, `{"retry":{"maxAttempts":2,"revision":99}}`, `{"retry":{"maxAttempts":2}}`, `{"retry":null}`} {
		after, err := service.Update(t.Context(), 0, patch(t, text))
		require.NoError(t, err)
		revisions = append(revisions, after.Retry.Revision)
	}
	assert.Equal(t, []int64{1, 4, 4, 6}, revisions)
}

func TestUnreadableSettingsKeepTheirBytesUntilAReset(t *testing.T) {
	t.Parallel()
	service, store, _ := open(t, `{"maxSteps": 9`)
	require.Error(t, service.Current().Problem)
	closed := settings.Defaults()
	closed.PersonalProjectLimit = 0
	assert.Equal(t, closed, service.Current().Values)

	_, err := service.Update(t.Context(), 0, patch(t, `{"maxSteps":5}`))
	assert.ErrorContains(t, err, "reset")
	document, _, err := store.Get(t.Context())
	require.NoError(t, err)
	assert.Equal(t, `{"maxSteps": 9`, document)

	after, err := service.Reset(t.Context(), 2)
	require.NoError(t, err)
	assert.NoError(t, after.Problem)
}
