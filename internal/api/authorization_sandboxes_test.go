package api_test

import (
	"net/http"
	"slices"

	"github.com/elowend/elowen/internal/api/contract"
)

// managedProject is the owner's first, without snapshots, since it can have only so many.
func (s *scene) managedProject() string {
	var own contract.List[contract.Project]
	s.asOwner.Call(http.MethodGet, "/projects", nil, &own)
	i := slices.IndexFunc(own.Items, func(p contract.Project) bool { return p.Kind == "managed" })
	if i < 0 {
		return s.creator(s.asOwner)("/projects", object{"name": s.newName(), "kind": "managed"})()
	}
	path := "/projects/" + own.Items[i].ID + "/snapshots"
	var taken contract.List[contract.ProjectSnapshot]
	s.asOwner.Call(http.MethodGet, path, nil, &taken)
	for _, snapshot := range taken.Items {
		s.asOwner.Call(http.MethodDelete, path+"/"+snapshot.ID, nil, nil)
	}
	return own.Items[i].ID
}
