package api_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/auth"
	"github.com/elowend/elowen/internal/computer"
	"github.com/elowend/elowen/internal/testkit/instance"
)

func TestPairingRefusesAtItsLimitsAndLeavesNoToken(t *testing.T) {
	t.Parallel()
	i := instance.New(t).StartInProcess()
	pairing := func(name string, dirs ...string) contract.NewComputer {
		return contract.NewComputer{Name: name, Dirs: append([]string{}, dirs...)}
	}
	for _, dirs := range [][]string{{}, {"relative"}, {"/a/../b"}, {"/" + strings.Repeat("x", 1024)}, slices.Repeat([]string{"/a"}, computer.MaxDirs+1)} {
		assert.Equal(t, "invalid_directory", i.Refused(http.MethodPost, "/computers", pairing("laptop", dirs...)).Code)
	}
	assert.Equal(t, "invalid_project", i.Refused(http.MethodPost, "/computers", pairing(" ", "/a")).Code)
	i.Call(http.MethodPost, "/computers", pairing("laptop", slices.Repeat([]string{"/a"}, computer.MaxDirs)...), nil)
	assert.Equal(t, "project_exists", i.Refused(http.MethodPost, "/computers", pairing("LAPTOP", "/a")).Code)
	for n := 1; n < computer.MaxComputers; n++ {
		i.Call(http.MethodPost, "/computers", pairing(fmt.Sprint("computer ", n), "/a"), nil)
	}
	assert.Equal(t, "computer_limit", i.Refused(http.MethodPost, "/computers", pairing("one more", "/a")).Code)

	var tokens contract.List[contract.Token]
	i.Call(http.MethodGet, "/auth/tokens", nil, &tokens)
	assert.Len(t, slices.DeleteFunc(tokens.Items, func(t contract.Token) bool { return t.Kind != "computer" }), computer.MaxComputers)
	i.Call(http.MethodPost, "/projects", contract.NewProject{Name: "mine", Kind: "managed"}, nil) // computers are not counted there
}

func TestADeviceLoginIsGoodOnceAndOnlyWhileItsApproverIs(t *testing.T) {
	t.Parallel()
	i, clock := instance.New(t), new(instance.Clock)
	i.Now = clock.Now
	i.StartInProcess().AddUser(contract.NewUser{Username: "member"})
	nobody, browser := i.Browser(), i.LogIn("member")
	begin := func() (code contract.DeviceCode) {
		nobody.Call(http.MethodPost, "/auth/device", contract.NewDeviceLogin{Name: "A terminal"}, &code)
		return code
	}
	approve := func(code contract.DeviceCode) {
		browser.Call(http.MethodPost, "/auth/device/codes/"+code.UserCode, contract.DeviceDecision{Approve: true}, nil)
	}
	refusal := func(secret string) string {
		return nobody.Refused(http.MethodPost, "/auth/device/token", contract.DevicePoll{DeviceCode: secret}).Code
	}
	timely, late := begin(), begin()
	assert.Equal(t, "authorization_pending", refusal(timely.DeviceCode))
	approve(timely)
	approve(late)
	assert.Equal(t, "device_code_not_found", refusal(timely.UserCode), "what a person sees is not the secret")

	clock.Move(auth.DeviceCodeLifetime - time.Second)
	var issued contract.IssuedToken
	var me contract.User
	nobody.Call(http.MethodPost, "/auth/device/token", contract.DevicePoll{DeviceCode: timely.DeviceCode}, &issued)
	i.Bearer(issued.Token).Call(http.MethodGet, "/me", nil, &me)
	assert.Equal(t, "member", me.Username)
	assert.Equal(t, "device_code_not_found", refusal(timely.DeviceCode))
	clock.Move(time.Second)
	assert.Equal(t, "device_code_not_found", refusal(late.DeviceCode))

	orphan := begin()
	approve(orphan)
	browser.Call(http.MethodPost, "/auth/logout", nil, nil)
	assert.Equal(t, "invalid_token", refusal(orphan.DeviceCode))

	for range 20 {
		begin()
	}
	assert.Equal(t, "too_many_device_logins", nobody.Refused(http.MethodPost, "/auth/device", contract.NewDeviceLogin{Name: "One more"}).Code)
}
