package api

import (
	"context"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/settings"
	"github.com/elowend/elowen/internal/store/presets"
)

func (s *Server) presetRoutes() {
	handle(s, adminRoute("listPresets", "GET /presets", "List the presets", 0), s.listPresets)
	handle(s, adminRoute("createPreset", "POST /presets", "Create a preset", created), s.createPreset)
	handle(s, adminRoute("replacePreset", "PUT /presets/{id}", "Replace a preset, and change its accounts", 0), s.replacePreset)
	handle(s, adminRoute("deletePreset", "DELETE /presets/{id}", "Delete a preset; its accounts keep their grants", 0), s.deletePreset)
}

func (s *Server) listPresets(ctx context.Context, _ *none) (*body[contract.List[contract.Preset]], error) {
	list, err := s.Store.Presets.List(ctx)
	return all(mapped(list, viewPreset), err)
}

func (s *Server) createPreset(ctx context.Context, in *body[contract.Preset]) (*body[contract.Preset], error) {
	return s.replacePreset(ctx, &byIDWith[contract.Preset]{Body: in.Body})
}

func (s *Server) replacePreset(ctx context.Context, in *byIDWith[contract.Preset]) (*body[contract.Preset], error) {
	b := in.Body
	if err := s.checkModelSettings(ctx, b.Settings); err != nil {
		return nil, err
	}
	saved, err := s.People.SavePreset(ctx, presets.Preset{
		ID: in.ID, Name: b.Name, Revision: b.Revision, IsDefault: b.Default,
		Tools: b.Tools, Plugins: orAll(b.Plugins), Models: orAll(b.Models), ProjectIDs: b.ProjectIDs,
	}, settings.Patch(b.Settings))
	return reply(viewPreset(saved), err)
}

func (s *Server) deletePreset(ctx context.Context, in *byID) (*none, error) {
	return nil, s.People.DeletePreset(ctx, in.ID)
}

func orAll(grants []string) []string {
	if grants == nil {
		return []string{"*"}
	}
	return grants
}

func viewPreset(p presets.Preset) contract.Preset {
	return contract.Preset{
		ID: p.ID, Name: p.Name, Revision: p.Revision, Default: p.IsDefault, ProjectIDs: p.ProjectIDs,
		Tools: p.Tools, Plugins: p.Plugins, Models: p.Models, Settings: contract.Object(settings.ReadLayer(p.Settings).Values),
	}
}
