package api_test

import "net/http"

func (s *scene) newMemory() string {
	return s.creator(s.asOwner)("/memory", object{"body": "I am " + theOwner})()
}

func (s *scene) deletedMemory() string {
	s.asOwner.Call(http.MethodDelete, "/memory/"+s.thing("memory"), nil, nil)
	return s.thing("memory")
}

func (s *scene) newCategory() string {
	return s.creator(s.asOwner)("/memory/categories", object{"name": s.newName(), "description": theOwner})()
}
