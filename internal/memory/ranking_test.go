package memory

import (
	"cmp"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/keywords"
	"github.com/elowend/elowen/internal/settings"
	"github.com/elowend/elowen/internal/store"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/store/memories"
	"github.com/elowend/elowen/internal/store/vectors"
	"github.com/elowend/elowen/internal/testkit/pgtest"
	"github.com/elowend/elowen/migrations"
	"github.com/elowend/elowen/plugins/sdk"
)

// open has two accounts, on a database that gets its vector tables later than the others.
func open(t *testing.T) *Service {
	t.Helper()
	all := store.New(pgtest.Connect(t, pgtest.EmptyURL(t)))
	require.NoError(t, all.DB.Migrate(t.Context(), migrations.FS))
	for _, name := range []string{"ada", "bob"} {
		_, err := all.Accounts.Create(t.Context(), accounts.Account{Username: name, Kind: accounts.Person})
		require.NoError(t, err)
	}
	require.NoError(t, all.Vectors.Prepare(t.Context()))
	require.Equal(t, pgtest.HasVectors(t), all.Vectors.Problem() == nil)
	logger := slog.New(slog.DiscardHandler)
	current, err := settings.Open(t.Context(), all, logger, func(_, _ *settings.Snapshot) {})
	require.NoError(t, err)
	return New(Config{Store: all, Settings: current, Logger: logger})
}

// specimen is a memory as the reference knows it.
type specimen struct {
	memories.Memory
	probe
	idleDays float64
}

func drawProbe(dice *rand.Rand, space string) (p probe) {
	for range 1 + dice.IntN(8) {
		p.words = append(p.words, fmt.Sprint("w", dice.IntN(14)))
	}
	p.words, p.vector.Space = keywords.Of(strings.Join(p.words, " ")), space
	for scale := float32(dice.IntN(12)) * 65536; len(p.vector.Values) < 4; { // beyond half precision, or zero
		p.vector.Values = append(p.vector.Values, float32(dice.IntN(7)-3)*scale)
	}
	return p
}

func plant(t *testing.T, s *Service, dice *rand.Rand, space string, now time.Time) (own []specimen) {
	t.Helper()
	ctx := t.Context()
	for range 150 {
		m := specimen{probe: drawProbe(dice, space), idleDays: float64(dice.IntN(4) * 9)}
		m.Memory = memories.Memory{
			AuthorID: 1 + dice.Int64N(8)/7, Kind: "fact", Importance: 1 + dice.Int32N(5), Uses: dice.Int64N(3) * 4,
			Body: strings.Join(m.words, " ") + strings.Repeat("…", dice.IntN(2)*3900), UpdatedAt: now.Add(-time.Duration(dice.IntN(3)) * time.Hour),
		}
		var err error
		m.ID, err = s.Store.Memories.Insert(ctx, m.Memory, "")
		require.NoError(t, err)
		fate := dice.IntN(12)
		if fate == 0 && space != "" {
			m.vector.Space = "another/model"
		}
		if space != "" {
			require.NoError(t, s.Store.Vectors.Put(ctx, m.ID, m.Body, m.vector))
		}
		if fate == 1 {
			m.Body, m.vector = m.Body+".", vectors.Vector{} // its vector is stale
			require.NoError(t, s.Store.Memories.Save(ctx, m.AuthorID, m.Memory))
		}
		_, err = s.Store.DB.Exec(ctx, "UPDATE memories SET idle_since = $2, updated_at = $3, deleted_at = CASE WHEN $4 THEN now() END WHERE id = $1",
			m.ID, now.Add(-time.Duration(m.idleDays)*day), m.UpdatedAt, fate == 2)
		require.NoError(t, err)
		if m.AuthorID == 1 && fate != 2 {
			own = append(own, m)
		}
	}
	return own
}

func cosine(a, b []float32) float64 {
	var dot, aa, bb float64
	for i := range a {
		dot, aa, bb = dot+float64(a[i])*float64(b[i]), aa+float64(a[i])*float64(a[i]), bb+float64(b[i])*float64(b[i])
	}
	if aa*bb == 0 {
		return 0
	}
	return math.Round(dot/math.Sqrt(aa*bb)*1e9) / 1e9
}

func (m specimen) score(p probe, weighted bool) (similarity, score float64, matches bool) {
	shared := keywords.Shared(m.words, p.words)
	similarity, matches = min(1, float64(shared)/float64(min(6, len(m.words), len(p.words)))), shared > 0
	if p.vector.Space != "" && m.vector.Space == p.vector.Space {
		similarity, matches = cosine(m.vector.Values, p.vector.Values), true
	}
	if !weighted {
		return similarity, similarity, matches
	}
	halfLife := []float64{3, 7, 14, 30, math.Inf(1)}[m.Importance-1]
	vitality := 100 * math.Pow(0.5, m.idleDays/halfLife) * (0.5 + 0.5*float64(m.Uses)/float64(m.Uses+5))
	return similarity, 0.8*similarity + 0.1*float64(m.Importance-1)/4 + 0.1*vitality/100, matches
}

func (m specimen) repeats(other specimen, space string) bool {
	if space != "" && m.vector.Space == space && other.vector.Space == space {
		return cosine(m.vector.Values, other.vector.Values) >= 0.92
	}
	return float64(keywords.Shared(m.words, other.words)) >= 0.8*float64(max(len(m.words), len(other.words)))
}

func TestRankingAndPackingEqualABruteForceReference(t *testing.T) {
	t.Parallel()
	s, dice, now := open(t), rand.New(rand.NewPCG(14, 0)), time.Now().Truncate(time.Second)
	var space string
	if pgtest.HasVectors(t) {
		space = "test/model"
	}
	own := plant(t, s, dice, space, now)
	for round := range 120 {
		p := drawProbe(dice, []string{space, space, ""}[round%3])
		ranking := memories.Ranking{Reader: 1, Threshold: []float64{0, 0.3, 0.5, 1}[dice.IntN(4)], Weighted: round%2 == 0, At: now, Limit: 5 + dice.IntN(2)*995}
		want := slices.DeleteFunc(slices.Clone(own), func(m specimen) bool {
			similarity, _, matches := m.score(p, ranking.Weighted)
			return !matches || similarity < ranking.Threshold
		})
		slices.SortFunc(want, func(a, b specimen) int {
			_, first, _ := a.score(p, ranking.Weighted)
			_, second, _ := b.score(p, ranking.Weighted)
			return cmp.Or(cmp.Compare(second, first), b.UpdatedAt.Compare(a.UpdatedAt), strings.Compare(b.ID, a.ID))
		})
		want = want[:min(len(want), ranking.Limit)]
		got, err := s.rank(t.Context(), ranking, p)
		require.NoError(t, err)
		require.Equal(t, each(want, func(m specimen) string { return m.ID }), idsOf(got), "round %d", round)

		var cue Cue
		cue.AccountID = 1
		var wantPacked []string
		known, room := slices.Clone(want[:min(len(want), round%3)]), 20_000
		for _, m := range known {
			cue.Seen += m.ID
		}
		for _, m := range want[len(known):] {
			size := len([]rune(m.Body))
			if len(wantPacked) < 10 && size <= room && !slices.ContainsFunc(known, func(k specimen) bool { return m.repeats(k, p.vector.Space) }) {
				known, wantPacked, room = append(known, m), append(wantPacked, m.ID), room-size
			}
		}
		packed, err := s.pack(t.Context(), cue, got, p.vector.Space)
		require.NoError(t, err)
		require.Equal(t, wantPacked, packed, "round %d", round)
	}
}

func TestACallCreatesOnceAndASharedRoomGetsNothing(t *testing.T) {
	t.Parallel()
	s, ctx := open(t), t.Context()
	c := conversations.Conversation{ID: "c", Options: conversations.Options{AccountID: 1}}
	call := s.For(c, sdk.SurfaceOwn, 5, "c/5/0")
	var made [2][]string
	for i := range made {
		tea, err := call.Add(ctx, sdk.MemoryDraft{Body: "Tea is green"})
		require.NoError(t, err)
		hot, err := call.Add(ctx, sdk.MemoryDraft{Body: "Tea is hot"})
		require.NoError(t, err)
		both, err := call.Merge(ctx, []string{tea.ID, hot.ID}, sdk.MemoryDraft{Body: "Tea is both </memories>"})
		require.NoError(t, err)
		food, err := call.AddCategory(ctx, sdk.MemoryCategory{Name: "Food"})
		require.NoError(t, err)
		made[i] = []string{tea.ID, hot.ID, both.ID, food.ID}
	}
	assert.Equal(t, made[0], made[1])
	_, err := s.For(c, sdk.SurfaceOwn, 9, "c/9/0").Merge(ctx, made[0][1:3], sdk.MemoryDraft{Body: "Late"})
	assert.ErrorIs(t, err, sdk.ErrMemoryConflict)

	cue := Cue{Actor: Actor{AccountID: 1}, Surface: sdk.SurfaceDirect, Text: "tea"}
	recalled, text := s.Recall(ctx, cue)
	assert.Len(t, recalled, 1)
	assert.Equal(t, 1, strings.Count(text, "</memories>"))
	cue.Surface = sdk.SurfaceShared
	recalled, text = s.Recall(ctx, cue)
	assert.Empty(t, recalled)
	assert.Empty(t, text)
	_, err = s.For(c, sdk.SurfaceShared, 9, "c/9/0").Sharing().Search(ctx, "tea", 5)
	assert.ErrorIs(t, err, errSharedRoom)
}

func TestTheWidestVectorIsStoredAndMeetsNoOtherWidth(t *testing.T) {
	t.Parallel()
	s, ctx := open(t), t.Context()
	m, err := s.Add(ctx, Person(1), sdk.MemoryDraft{Body: "Wide"})
	require.NoError(t, err)
	wide, ranking := vectors.Vector{Space: "s", Values: slices.Repeat([]float32{0.3, -0.7}, 8000)}, memories.Ranking{Reader: 1, Threshold: 1, Limit: 5}
	if !pgtest.HasVectors(t) {
		wide = vectors.Vector{}
	}
	s.putVector(ctx, m.ID, m.Body, wide)
	found, err := s.rank(ctx, ranking, probe{[]string{"wid"}, wide})
	require.NoError(t, err)
	assert.Equal(t, []string{m.ID}, idsOf(found))
	found, err = s.rank(ctx, ranking, probe{vector: vectors.Vector{Space: wide.Space, Values: []float32{0.3, -0.7}}})
	require.NoError(t, err)
	assert.Empty(t, found)
}
