package people_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/testkit/scripted"
)

func (m *team) savePreset(preset contract.Preset) (saved contract.Preset) {
	m.T.Helper()
	if preset.ID == "" {
		m.Call(http.MethodPost, "/presets", preset, &saved)
	} else {
		m.Call(http.MethodPut, "/presets/"+preset.ID, preset, &saved)
	}
	return saved
}

func values(t *testing.T, text string) (object contract.Object) {
	require.NoError(t, json.Unmarshal([]byte(text), &object))
	return object
}

func TestAPresetIsCopiedOntoItsAccountsUntilTheyDetach(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	other := m.project("other")
	preset := m.savePreset(contract.Preset{Name: "staff", Default: true, Tools: []string{"Read"}, ProjectIDs: []string{m.workspace}})
	follower, edited := m.add(contract.NewUser{Username: "follower"}), m.add(contract.NewUser{Username: "edited"})
	owner, bot := m.add(contract.NewUser{Username: "owner", PersonalProject: true}), m.add(contract.NewUser{Username: "bot", Kind: "chatbot"})
	assert.Equal(t, preset.ID, follower.PresetID)
	assert.Empty(t, bot.Tools)
	assert.Equal(t, "invalid_chatbot", m.Refused(http.MethodPatch, "/users/"+bot.ID, args{"presetId": preset.ID}).Code)
	assert.Empty(t, m.change(edited.ID, contract.UserChange{Plugins: []string{"files"}}).PresetID)

	stale := preset
	preset.Tools, preset.ProjectIDs = []string{"Grep"}, []string{other}
	preset = m.savePreset(preset)
	assert.Equal(t, "stale_revision", m.Refused(http.MethodPut, "/presets/"+preset.ID, stale).Code)
	assert.Equal(t, [][]string{{"Grep"}, {other}}, [][]string{m.user(follower.ID).Tools, m.user(follower.ID).ProjectIDs})
	assert.Equal(t, [][]string{{"Read"}, {m.workspace}}, [][]string{m.user(edited.ID).Tools, m.user(edited.ID).ProjectIDs})
	assert.Len(t, m.user(owner.ID).ProjectIDs, 2, "a personal project stays")

	preset.ProjectIDs = nil
	m.savePreset(preset)
	assert.Equal(t, []string{other}, m.user(follower.ID).ProjectIDs, "a person keeps their last project")
	assert.Len(t, m.user(owner.ID).ProjectIDs, 1)

	m.Call(http.MethodDelete, "/presets/"+preset.ID, nil, nil)
	assert.Equal(t, []string{"Grep"}, m.user(follower.ID).Tools)
	assert.Empty(t, m.user(follower.ID).PresetID)
	assert.Empty(t, m.add(contract.NewUser{Username: "later", PersonalProject: true}).Tools, "it is the default no more")
}

func TestRemovingAModelPrunesItFromPresets(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	m.UseModel(provider.Google, nil)
	m.UseModel(provider.Anthropic, nil)
	gone, kept := "google/"+scripted.DefaultModel, "anthropic/"+scripted.DefaultModel
	preset := m.savePreset(contract.Preset{
		Name: "staff", Models: []string{gone, kept}, ProjectIDs: []string{m.workspace}, Settings: values(t, `{"defaultModel":"`+gone+`","maxSteps":5}`),
	})
	ada := m.add(contract.NewUser{Username: "ada", PresetID: preset.ID})

	m.Call(http.MethodDelete, "/providers/google", nil, nil)

	var presets contract.List[contract.Preset]
	m.Call(http.MethodGet, "/presets", nil, &presets)
	assert.Equal(t, []string{kept}, presets.Items[0].Models)
	assert.Equal(t, values(t, `{"maxSteps":5}`), presets.Items[0].Settings)
	assert.Equal(t, []string{kept}, m.user(ada.ID).Models)
}

func TestASettingResolvesPersonalPresetInstanceBuiltIn(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	model := m.UseModel(provider.Anthropic, scripted.Always(scripted.Text("ok")))
	m.Set(args{"timezone": "Asia/Tokyo", "maxSteps": 30, "defaultModel": nil})
	preset := m.savePreset(contract.Preset{Name: "staff", ProjectIDs: []string{m.workspace}, Settings: values(t, `{"timezone":"Europe/Prague","maxSteps":20}`)})
	_, session := m.member(contract.NewUser{Username: "ada", PresetID: preset.ID})

	var own contract.PersonalSettings
	session.Call(http.MethodPatch, "/me/settings", args{"revision": 1, "values": args{"timezone": "America/Lima"}}, &own)
	assert.Equal(t, values(t, `{"timezone":"America/Lima","maxSteps":20,"inlineLimit":60000,"defaultModel":""}`), own.Effective)
	session.Converse(yolo).Say("hello")
	assert.Contains(t, model.Requests()[0].Last().Text, "America/Lima")

	assert.Equal(t, "stale_revision", session.Refused(http.MethodPatch, "/me/settings", args{"revision": 1, "values": args{}}).Code)
	assert.Equal(t, "invalid_setting", session.Refused(http.MethodPatch, "/me/settings", args{"revision": 2, "values": args{"maxStreams": 9}}).Code)
}

func TestAPresetsSettingReachesALiveTurn(t *testing.T) {
	t.Parallel()
	entered, leave := make(chan struct{}, 10), make(chan struct{})
	m := newTeam(t, hook(func() { entered <- struct{}{}; <-leave }))
	m.UseModel(provider.Anthropic, scripted.Always(scripted.Call("Hook", nil)))
	preset := m.savePreset(contract.Preset{Name: "staff", Tools: everything, ProjectIDs: []string{m.workspace}, Settings: values(t, `{"maxSteps":9}`)})
	_, session := m.member(contract.NewUser{Username: "ada", PresetID: preset.ID})
	c := session.Converse(yolo)
	c.Send("go")
	<-entered
	preset.Settings = values(t, `{"maxSteps":3}`)
	m.savePreset(preset)
	close(leave)
	assert.Contains(t, c.Await("failed").Conversation.Failure, "limit of 3 steps")
}

func TestAnUnreadablePersonalSettingKeepsItsBytesUntilItIsReset(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	write := func(revision int, text string) args { return args{"revision": revision, "values": values(t, text)} }
	m.exec(`UPDATE accounts SET settings = '{"maxSteps":"many","inlineLimit":5000,"retired":1}'`)
	var own contract.PersonalSettings
	m.Call(http.MethodPatch, "/me/settings", write(1, `{"timezone":"UTC"}`), &own)
	assert.Equal(t, []string{"maxSteps"}, own.Unreadable)
	assert.Equal(t, []string{"200", "5000"}, []string{string(own.Effective["maxSteps"]), string(own.Effective["inlineLimit"])})
	assert.Equal(t, "settings_unreadable", m.Refused(http.MethodPatch, "/me/settings", write(2, `{"maxSteps":5}`)).Code)
	assert.EqualValues(t, 1, m.number(`SELECT count(*) FROM accounts WHERE settings LIKE '%"many"%"retired"%'`))
	m.Call(http.MethodPatch, "/me/settings", write(2, `{"maxSteps":null}`), nil)
	m.Call(http.MethodPatch, "/me/settings", write(3, `{"maxSteps":5}`), nil)

	m.exec(`UPDATE accounts SET settings = '{"cut'`)
	assert.Equal(t, "settings_unreadable", m.Refused(http.MethodPatch, "/me/settings", write(4, `{"maxSteps":null}`)).Code)
	m.Call(http.MethodPost, "/me/settings/reset", args{"revision": 4}, nil)
	m.Call(http.MethodPatch, "/me/settings", write(5, `{"maxSteps":5}`), nil)
}

func TestConcurrentEditsNeitherDeadlockNorLeaveAPersonWithoutAProject(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	projects := []string{m.workspace, m.project("b"), m.project("c")}
	var presets, users []string
	for n := range 3 {
		presets = append(presets, m.savePreset(contract.Preset{Name: fmt.Sprint("preset", n), ProjectIDs: projects[n:]}).ID)
	}
	for n := range 6 {
		users = append(users, m.add(contract.NewUser{Username: fmt.Sprint("user", n), PresetID: presets[n%3]}).ID)
	}
	var editors sync.WaitGroup
	for editor := range uint64(8) {
		editors.Go(func() {
			random := rand.New(rand.NewPCG(1, editor))
			for step := range 30 {
				some, user, preset := projects[random.IntN(4):], "/users/"+users[random.IntN(6)], presets[random.IntN(3)]
				method, path, body := http.MethodPatch, user, any(nil)
				switch random.IntN(7) {
				case 0:
					body = contract.UserChange{ProjectIDs: some}
				case 1:
					body = contract.UserChange{PresetID: &preset}
				case 2:
					body = contract.UserChange{Tools: []string{"Read"}, Admin: new(step%2 == 0)}
				case 3:
					method, path, body = http.MethodPost, "/users", contract.NewUser{Username: fmt.Sprint("new", editor, "-", step), PresetID: preset}
				case 4:
					method, path = http.MethodPost, user+"/reset-spend"
				default:
					var current contract.List[contract.Preset]
					assert.NoError(t, m.Client.Call(m.Context, http.MethodGet, "/presets", nil, &current))
					edit := current.Items[random.IntN(3)]
					edit.ProjectIDs, edit.Default = some, step%2 == 0
					method, path, body = http.MethodPut, "/presets/"+edit.ID, edit
				}
				var problem *contract.Problem
				if err := m.Client.Call(m.Context, method, path, body, nil); err != nil && assert.ErrorAs(t, err, &problem) {
					assert.Contains(t, []string{"project_required", "stale_revision"}, problem.Code)
				}
			}
		})
	}
	editors.Wait()

	assert.Zero(t, m.number("SELECT count(*) FROM accounts a WHERE NOT admin AND NOT EXISTS (SELECT FROM project_members WHERE account_id = a.id)"))
	assert.Zero(t, m.number("SELECT count(*) FROM accounts a JOIN presets p ON p.id = a.preset_id WHERE a.tools <> p.tools"))
	assert.Greater(t, m.number("SELECT count(*) FROM audit_log"), int64(100), "most edits went through")
}
