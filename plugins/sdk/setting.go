package sdk

// Setting declares one value that a plugin is configured with.
type Setting struct {
	// Name is the value's key in JSON: letters, digits, underscores and hyphens.
	Name        string      `json:"name"`
	Type        SettingType `json:"type"`
	Label       string      `json:"label,omitempty"`
	Description string      `json:"description,omitempty"`
	// Default holds while the value is not set. A secret has none.
	Default any `json:"default,omitempty"`
}

// SettingType says what a [Setting] holds.
type SettingType string

// The types of setting.
const (
	SettingText    SettingType = "text"
	SettingNumber  SettingType = "number"
	SettingBoolean SettingType = "boolean"
	// SettingSecret is text that is stored encrypted, and never shown again.
	SettingSecret SettingType = "secret"
)
