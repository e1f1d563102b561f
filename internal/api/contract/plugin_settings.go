package contract

import "github.com/elowend/elowen/plugins/sdk"

// PluginSettings is one layer of a plugin's settings. It never holds a secret.
type PluginSettings struct {
	Revision          int64         `json:"revision"`
	Declared          []sdk.Setting `json:"declared" nullable:"false"`
	Values            Object        `json:"values"`
	SecretsSet        []string      `json:"secretsSet" nullable:"false"`
	SecretsUnreadable []string      `json:"secretsUnreadable" nullable:"false" doc:"Those that are set and cannot be opened."`
	Unreadable        bool          `json:"unreadable,omitempty" doc:"The stored values are damaged. They are kept until a PUT."`
}

// Rotation is the outcome of rotating the vault's key.
type Rotation struct {
	Resealed int `json:"resealed"`
	Damaged  int `json:"damaged" doc:"Secrets that could not be opened, and stay as they are."`
}
