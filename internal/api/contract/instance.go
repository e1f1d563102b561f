package contract

import "time"

// Health says whether the daemon can take work.
type Health struct {
	Status string `json:"status" enum:"ok,unavailable"`
	Reason string `json:"reason,omitempty"`

	// The rest is for administrators.
	Version   string    `json:"version,omitempty"`
	PID       int       `json:"pid,omitempty"`
	StartedAt time.Time `json:"startedAt,omitzero"`
	Problems  []string  `json:"problems,omitempty"`
	Database  any       `json:"database,omitempty" doc:"Pool use and waits, recent slow queries and connection errors."`
	Runners   []Runner  `json:"runners,omitempty"`
}

// Runner is a subprocess that runs sub-agents.
type Runner struct {
	PID      int      `json:"pid"`
	Children []string `json:"children" doc:"The conversations that it is running now."`
}

// Check is one finding of the daemon's self-examination.
type Check struct {
	Name   string `json:"name"`
	Status string `json:"status" enum:"ok,warning,failed"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// SettingsChange sets top-level settings by name. A null restores a default.
type SettingsChange struct {
	Revision int64  `json:"revision" minimum:"1" doc:"The revision that was read."`
	Values   Object `json:"values"`
}

// Plugin is a plugin of this build.
type Plugin struct {
	Name         string      `json:"name"`
	Version      string      `json:"version"`
	Label        string      `json:"label" doc:"Like the description, in the request's language if the plugin has that."`
	Description  string      `json:"description"`
	Icon         string      `json:"icon,omitempty" doc:"An SVG image."`
	Enabled      bool        `json:"enabled"`
	Granted      bool        `json:"granted" doc:"You have it, and all its tools."`
	Capabilities []string    `json:"capabilities" nullable:"false"`
	Page         *PluginPage `json:"page,omitempty" doc:"Set if it has a screen that you can open."`
	Tools        []string    `json:"tools" nullable:"false"`
	Problem      string      `json:"problem,omitempty" doc:"Why it was set aside."`
}

// PluginPage is a plugin's screen in the web app.
type PluginPage struct {
	Title string `json:"title"`
	URL   string `json:"url,omitempty" doc:"What to show in a frame. Absent for a screen that the app has built in."`
	Badge int    `json:"badge,omitempty" doc:"How much is new there."`
}

// PluginSwitch enables or disables a plugin.
type PluginSwitch struct {
	Enabled bool `json:"enabled"`
	Grant   bool `json:"grant,omitempty" doc:"Also grants you the plugin and its tools."`
}

// NewProject makes a project.
type NewProject struct {
	Name string `json:"name" maxLength:"120"`
	Kind string `json:"kind" enum:"host,managed"`
	Path string `json:"path,omitempty" doc:"For a host project: an absolute directory on the server."`
}

// Project is a place in which conversations work.
type Project struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Kind     string `json:"kind"`
	Path     string `json:"path"`
	Personal bool   `json:"personal"`
	Online   bool   `json:"online" doc:"Whether tools can run there."`
	Deleting bool   `json:"deleting,omitempty" doc:"Its deletion has begun, so nothing starts there."`
}
