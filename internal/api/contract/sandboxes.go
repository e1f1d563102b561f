package contract

import "time"

// Sandbox is how a project's sandboxes run.
type Sandbox struct {
	Network bool          `json:"network" doc:"Whether commands reach other machines, through a proxy."`
	Runtime string        `json:"runtime" enum:"bubblewrap,podman,docker"`
	Image   string        `json:"image,omitempty"`
	Limits  SandboxLimits `json:"limits" doc:"Of each sandbox. GET /checks says which the server cannot enforce."`
	Running int           `json:"running" doc:"How many are running now."`
}

// SandboxLimits bound one sandbox. In a change, one that is left out stays.
type SandboxLimits struct {
	MemoryMiB int32   `json:"memoryMiB,omitempty" minimum:"128" maximum:"4194304"`
	CPUs      float64 `json:"cpus,omitempty" minimum:"0.1" maximum:"1024"`
	Processes int32   `json:"processes,omitempty" minimum:"64" maximum:"1000000" doc:"Threads count too."`
}

// SandboxChange sets the options that it names.
type SandboxChange struct {
	Network *bool         `json:"network,omitempty"`
	Runtime string        `json:"runtime,omitempty" enum:"bubblewrap,podman,docker" doc:"bubblewrap drops the image."`
	Image   string        `json:"image,omitempty" maxLength:"500" doc:"An image that the server has or, for podman, the absolute path of a root file system."`
	Limits  SandboxLimits `json:"limits,omitzero"`
}

// ProjectSnapshot is a copy of a managed project's files and home directory.
type ProjectSnapshot struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Bytes     int64     `json:"bytes"`
	CreatedAt time.Time `json:"createdAt"`
}

// NewSnapshot asks for one.
type NewSnapshot struct {
	Name string `json:"name,omitempty" maxLength:"100"`
}
