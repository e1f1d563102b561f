package api_test

import (
	"net/http"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/store/tokens"
)

// newComputer pairs the owner's one computer anew, since an account can have only so many.
func (s *scene) newComputer() string {
	var own contract.List[contract.Computer]
	s.asOwner.Call(http.MethodGet, "/computers", nil, &own)
	name := string(theOwner) + "'s computer"
	for _, c := range own.Items {
		if c.Name == name {
			s.asOwner.Call(http.MethodDelete, "/computers/"+c.ID, nil, nil)
		}
	}
	return s.creator(s.asOwner)("/computers", object{"name": name, "dirs": []string{"/work"}})()
}

// pairSelf gives a caller who is a computer the token of a real one.
func (s *scene) pairSelf() string {
	if s.who.kind == tokens.Computer {
		var paired contract.PairedComputer
		s.asSelf.Call(http.MethodPost, "/computers", object{"name": s.newName(), "dirs": []string{"/work"}}, &paired)
		s.credential = http.Header{"Authorization": {"Bearer " + paired.Token}}
	}
	return ""
}

// newDeviceCode is spent when the scene ends, since an address can have only so many.
func (s *scene) newDeviceCode() (code contract.DeviceCode) {
	s.asRoot.Call(http.MethodPost, "/auth/device", contract.NewDeviceLogin{Name: "A command line"}, &code)
	s.t.Cleanup(func() {
		_ = s.asRoot.Client.Call(s.Context, http.MethodPost, "/auth/device/codes/"+code.UserCode, contract.DeviceDecision{}, nil)
		_ = s.asRoot.Client.Call(s.Context, http.MethodPost, "/auth/device/token", contract.DevicePoll{DeviceCode: code.DeviceCode}, nil)
	})
	return code
}

func (s *scene) approvedDevice() string {
	code := s.newDeviceCode()
	s.asRoot.Call(http.MethodPost, "/auth/device/codes/"+code.UserCode, contract.DeviceDecision{Approve: true}, nil)
	return code.DeviceCode
}

// spareProject is a personal one, which is deleted again when the scene ends.
func (s *scene) spareProject() string {
	s.asRoot.Set(map[string]any{"personalProjectLimit": 100})
	id := s.creator(s.asOwner)("/projects", object{"name": s.newName(), "kind": "managed"})()
	s.t.Cleanup(func() {
		_ = s.asRoot.Client.Call(s.Context, http.MethodPost, "/projects/"+id+"/deletion", object{}, nil)
	})
	return id
}
