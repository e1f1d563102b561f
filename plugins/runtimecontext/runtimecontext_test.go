package runtimecontext

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/elowend/elowen/internal/testkit/tooltest"
	"github.com/elowend/elowen/plugins/sdk"
)

func setUp(t *testing.T) *tooltest.Host {
	return tooltest.New(t, plugin{now: func() time.Time { return time.Date(2026, 10, 9, 7, 3, 0, 0, time.UTC) }})
}

func TestExactFormats(t *testing.T) {
	t.Parallel()
	h := setUp(t)
	h.Zone = " Europe/Prague\n"
	h.Turn = sdk.Turn{
		Sender: sdk.Sender{AccountID: "12", Name: "Alex", Operator: true}, Platform: "discord", Surface: sdk.SurfaceShared,
		Project: sdk.Project{Name: "My [shop]", Kind: sdk.ProjectManaged, Root: "/shop-2"}, WorkDir: "/shop-2",
	}
	assert.Equal(t, []string{
		"Current date & time: Friday, 9 October 2026, 09:03 (Europe/Prague, midday).",
		"You are speaking with Alex (Elowen account #12, the operator of this instance), on discord, in a shared room " +
			"other people can read, so the sender changes from message to message. Their name is Alex.",
	}, h.TurnContext(sdk.BeforeUserText))
	assert.Equal(t, []string{
		`Execution: isolated environment of project "My shop" (container; project files at /shop-2, host filesystem not reachable).`,
	}, h.TurnContext(sdk.AfterUserText))

	for _, h.Turn.WorkDir = range []string{"", "/", "shop", "/-shop", "/Shop", "/shop/src", "/shop\n", "/a b"} {
		assert.Empty(t, h.TurnContext(sdk.AfterUserText), h.Turn.WorkDir)
	}
	h.Turn.WorkDir, h.Turn.Project.Kind = "/shop", sdk.ProjectHost
	assert.Empty(t, h.TurnContext(sdk.AfterUserText))
}

func TestPartsOfDay(t *testing.T) {
	t.Parallel()
	for hour, want := range map[int]string{
		0: "early morning", 4: "early morning", 5: "morning", 8: "morning", 9: "midday", 11: "midday",
		12: "afternoon", 16: "afternoon", 17: "night", 23: "night",
	} {
		assert.Equal(t, want, partOfDay(hour), hour)
	}
}

func TestSenders(t *testing.T) {
	t.Parallel()
	member := sdk.Sender{AccountID: "3"}
	for want, turn := range map[string]sdk.Turn{
		"someone (Elowen account #3), in their own chat.":            {Sender: member, Surface: sdk.SurfaceOwn},
		"someone (Elowen account #3), in a direct, one-to-one chat.": {Sender: member, Surface: sdk.SurfaceDirect},
		"someone (Elowen account #3), in a delegated sub-agent run.": {Sender: member, Surface: sdk.SurfaceDelegated},
		"Sam the operator (an unverified sender with no Elowen account), in an unrecognised surface. Their name is Sam the operator.": {
			Sender: sdk.Sender{Name: "<Sam>\r\n(the\u2028operator）", Operator: true}, Surface: "forum",
		},
	} {
		assert.Equal(t, "You are speaking with "+want, describeSender(t.Context(), turn))
	}
	assert.Equal(t, strings.Repeat("ř", 80), clean(strings.Repeat("ř", 81)))
}

func TestTimezoneFallsBackAndWarnsOnce(t *testing.T) {
	t.Setenv("TZ", ":Asia/Tokyo")
	h := setUp(t)
	var log strings.Builder
	h.Log = slog.New(slog.NewTextHandler(&log, nil))
	assertTime := func(want string, warnings int) {
		t.Helper()
		for range 2 {
			assert.Contains(t, h.TurnContext(sdk.BeforeUserText)[0], want)
		}
		assert.Equal(t, warnings, strings.Count(log.String(), "WARN"))
	}
	assertTime("16:03 (Asia/Tokyo, afternoon)", 0)
	h.Zone = "Mars/Olympus"
	assertTime("Asia/Tokyo", 1)
	h.Zone = "America/New_York"
	assertTime("03:03 (America/New_York, early morning)", 1)
	h.ZoneError = errors.New("database down")
	assertTime("Asia/Tokyo", 2)

	t.Setenv("TZ", "Mars/Olympus")
	assert.Contains(t, setUp(t).TurnContext(sdk.BeforeUserText)[0], "07:03 (UTC, morning)")
}
