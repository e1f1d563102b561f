package contract

import "time"

// NewUser creates an account. Lists that are left out come from the default
// preset; without one, the account has no tool, and every plugin and model.
type NewUser struct {
	Username        string   `json:"username"`
	Password        string   `json:"password,omitempty" writeOnly:"true" doc:"Without one, a person cannot log in by password."`
	Kind            string   `json:"kind,omitempty" enum:"person,chatbot"`
	Admin           bool     `json:"admin,omitempty"`
	ProjectIDs      []string `json:"projectIds,omitzero" required:"false"`
	PersonalProject bool     `json:"personalProject,omitempty"`
	Tools           []string `json:"tools,omitzero" required:"false"`
	Plugins         []string `json:"plugins,omitzero" required:"false"`
	Models          []string `json:"models,omitzero" required:"false"`
	PresetID        string   `json:"presetId,omitempty" doc:"In place of the four lists."`
	MonthlyCap      *int64   `json:"monthlyCap,omitempty" minimum:"0" doc:"In micro-dollars."`
}

// UserChange sets the fields that it has. A list replaces the whole list, and
// detaches the account from its preset.
type UserChange struct {
	Revision   int64    `json:"revision,omitempty" doc:"If given, the revision that was read."`
	Admin      *bool    `json:"admin,omitempty"`
	Disabled   *bool    `json:"disabled,omitempty"`
	ProjectIDs []string `json:"projectIds,omitzero" required:"false"`
	Tools      []string `json:"tools,omitzero" required:"false"`
	Plugins    []string `json:"plugins,omitzero" required:"false"`
	Models     []string `json:"models,omitzero" required:"false"`
	PresetID   *string  `json:"presetId,omitempty" doc:"Empty detaches the account, which keeps its grants."`
	MonthlyCap Cap      `json:"monthlyCap,omitzero" required:"false"`
}

// User is an account as administrators see it.
type User struct {
	ID         string    `json:"id"`
	Username   string    `json:"username"`
	Kind       string    `json:"kind" enum:"person,chatbot"`
	Admin      bool      `json:"admin"`
	Disabled   bool      `json:"disabled"`
	Revision   int64     `json:"revision"`
	ProjectIDs []string  `json:"projectIds" nullable:"false"`
	Tools      []string  `json:"tools" nullable:"false"`
	Plugins    []string  `json:"plugins" nullable:"false"`
	Models     []string  `json:"models" nullable:"false"`
	PresetID   string    `json:"presetId,omitempty"`
	MonthlyCap *int64    `json:"monthlyCap" doc:"In micro-dollars. Null is no cap."`
	Spend      int64     `json:"spend" doc:"Micro-dollars in this UTC month, since any reset."`
	CreatedAt  time.Time `json:"createdAt"`
}

// Preset is a named bundle of grants, projects and settings.
type Preset struct {
	ID         string   `json:"id,omitempty" readOnly:"true"`
	Name       string   `json:"name" maxLength:"120"`
	Revision   int64    `json:"revision,omitempty" doc:"To replace a preset, the revision that was read."`
	Default    bool     `json:"default" required:"false" doc:"New people start with it."`
	ProjectIDs []string `json:"projectIds" required:"false"`
	Tools      []string `json:"tools" required:"false"`
	Plugins    []string `json:"plugins" required:"false" doc:"Every plugin, if left out."`
	Models     []string `json:"models" required:"false" doc:"Every model, if left out."`
	Settings   Object   `json:"settings,omitempty"`
}

// PersonalSettings are a person's own settings, and what holds for them.
type PersonalSettings struct {
	Revision   int64    `json:"revision"`
	Values     Object   `json:"values"`
	Effective  Object   `json:"effective" doc:"Resolved in the order personal, preset, instance, built-in."`
	Unreadable []string `json:"unreadable,omitempty" doc:"Stored settings that cannot be read, and are passed over."`
}

// AuditRecord is one change to the instance's security.
type AuditRecord struct {
	ID      string    `json:"id"`
	At      time.Time `json:"at"`
	ActorID string    `json:"actorId,omitempty" doc:"Absent for the daemon, or for a caller who was not logged in."`
	Actor   string    `json:"actor,omitempty"`
	Address string    `json:"address,omitempty"`
	Action  string    `json:"action"`
	Subject string    `json:"subject"`
	Detail  Object    `json:"detail"`
}
