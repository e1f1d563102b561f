package sdk

import "fmt"

// Setting declares one value that a plugin is configured with.
type Setting struct {
	// Name is the value's key in JSON: letters, digits, underscores and hyphens.
	Name        string      `json:"name"`
	Type        SettingType `json:"type"`
	Label       string      `json:"label,omitempty"`
	Description string      `json:"description,omitempty"`
	// Default holds while the value is not set. A secret has none.
	Default any `json:"default,omitempty"`
	// NamesProvider marks text in [Manifest.Settings] as a provider's id. The plugin
	// reaches that one through [Providers] without the capability.
	NamesProvider bool `json:"-"`
	// Multiline gives a text a larger field.
	Multiline bool `json:"multiline,omitempty"`
	// Check, if set, can refuse a string, float64 or bool before it is saved.
	Check func(value any) error `json:"-"`
}

// Within is the [Setting.Check] of a number.
func Within(least, most float64) func(any) error {
	return func(value any) error {
		if number, _ := value.(float64); number < least || number > most {
			return fmt.Errorf("it is from %g to %g", least, most)
		}
		return nil
	}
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
