package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
)

func TestACapIsReadExactly(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]*int64{
		"0": new(int64(0)), "25": new(int64(25_000_000)), "$7.50": new(int64(7_500_000)), ".000001": new(int64(1)), "4.35": new(int64(4_350_000)), "None": nil,
	} {
		var limit monthlyCap
		require.NoError(t, limit.Set(text), text)
		assert.Equal(t, contract.Cap{Set: true, MicroDollars: want}, limit.change, text)
	}
	for _, text := range []string{"", ".", "$", "-1", "+1", "1,50", "1e3", "NaN", "1.2.3", "1_0", "0.0000001", "9999999999999"} {
		assert.Error(t, new(monthlyCap).Set(text), text)
	}
}

func TestASecretAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	for _, text := range []string{" a b ", " a b \n", "\uFEFF a b \r\n"} {
		line, err := secretLine("password", text)
		require.NoError(t, err)
		assert.Equal(t, " a b ", line)
	}
	for text, want := range map[string]string{
		"\r\n": "empty", "a\nb": "several lines", "\xff\xfea\x00": "not UTF-8", strings.Repeat("a", longestSecret+1): "longer than",
	} {
		_, err := secretLine("password", text)
		assert.ErrorContains(t, err, want)
	}
}

func TestRemovingAGrantLeavesNothingThatCoversIt(t *testing.T) {
	t.Parallel()
	known := []string{"a/1", "a/2", "b/1"}
	for _, c := range []struct{ list, name, want string }{
		{"a/1 b/1", "a/1", "b/1"},
		{"*", "a/1", "a/2 b/1"},
		{"a/* b/*", "a/1", "a/2 b/*"},
		{"a/1 a/* *", "a/1", "a/2 b/1"},
		{"a/1 a/* b/*", "a/*", "b/*"},
		{"a/* b/*", "*/1", "a/2"},
		{"gone *", "gone", "a/1 a/2 b/1"},
		{"a/1 b/*", "*", ""},
	} {
		rest, _ := withoutGrant(strings.Fields(c.list), c.name, known)
		assert.Equal(t, strings.Fields(c.want), rest, "%s without %s", c.list, c.name)
	}
}

func TestANameThatIsAnothersIDIsRefused(t *testing.T) {
	t.Parallel()
	users := directory[[2]string]{items: [][2]string{{"2", "Ada"}, {"3", "2"}}, identify: func(u [2]string) (string, string) { return u[0], u[1] }}
	ids, err := users.ids([]string{"ADA", "3"})
	require.NoError(t, err)
	assert.Equal(t, []string{"2", "3"}, ids)
	_, err = users.find("2")
	assert.ErrorContains(t, err, "Ada (id 2) or 2 (id 3)")
}

func TestQuotaIsShownInItsCurrency(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "$1.50 left of $10.00, -0.25 CNY left, no limit, the last poll failed: away", describeQuota(&contract.Quota{
		Problem: "away",
		Balances: []contract.Balance{
			{Currency: "USD", Remaining: new(int64(1_500_000)), Limit: new(int64(10_000_000))}, {Currency: "CNY", Remaining: new(int64(-250_000))}, {},
		},
	}))
}
