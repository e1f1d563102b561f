package pluginhost

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/pluginsettings"
	"github.com/elowend/elowen/internal/store/secrets"
	"github.com/elowend/elowen/plugins/sdk"
)

// Values are a plugin's settings by name.
type Values map[string]json.RawMessage

// declared is the settings of one layer.
type declared []sdk.Setting

func declaredIn(manifest sdk.Manifest, layer pluginsettings.Layer) declared {
	if layer == pluginsettings.Instance {
		return manifest.Settings
	}
	return manifest.AccountSettings
}

func (d declared) find(name string) (sdk.Setting, bool) {
	if i := slices.IndexFunc(d, func(s sdk.Setting) bool { return s.Name == name }); i >= 0 {
		return d[i], true
	}
	return sdk.Setting{}, false
}

// validate checks a manifest's own declarations.
func (d declared) validate() error {
	for i, setting := range d {
		_, twice := d[:i].find(setting.Name)
		value, err := json.Marshal(setting.Default)
		switch {
		case twice || !validName(setting.Name, toolNameRunes):
			return fmt.Errorf("the setting %q is declared twice, or is not letters, digits, underscores and hyphens", setting.Name)
		case !fits(setting, json.RawMessage("null")):
			return fmt.Errorf("the setting %q has the unknown type %q", setting.Name, setting.Type)
		case setting.Type == sdk.SettingSecret && setting.Default != nil, err != nil, !fits(setting, value):
			return fmt.Errorf("the setting %q cannot have that default", setting.Name)
		}
	}
	return nil
}

// fits reports whether a value is null or of a setting's type.
func fits(setting sdk.Setting, value json.RawMessage) bool {
	switch setting.Type {
	case sdk.SettingText, sdk.SettingSecret:
		return json.Unmarshal(value, new(string)) == nil
	case sdk.SettingNumber:
		return json.Unmarshal(value, new(float64)) == nil
	case sdk.SettingBoolean:
		return json.Unmarshal(value, new(bool)) == nil
	}
	return false
}

func isNull(value json.RawMessage) bool { return string(value) == "null" }

// document is one layer as it is stored, sorted by what its keys are.
type document struct {
	key      pluginsettings.Key
	revision int64
	declared declared

	values Values
	// retired holds the keys that the plugin does not declare. They are kept and
	// never shown, since one may have been a secret.
	retired Values
	// plaintext holds the secrets that belong in the vault. They are never read.
	plaintext Values
	// unreadable is set when the text is no object, or a value has the wrong type.
	unreadable bool
}

func parseDocument(key pluginsettings.Key, settings declared, text string, revision int64) document {
	d := document{key: key, revision: revision, declared: settings, values: Values{}, retired: Values{}, plaintext: Values{}}
	var stored Values
	d.unreadable = json.Unmarshal([]byte(text), &stored) != nil || stored == nil
	for name, value := range stored {
		switch setting, known := settings.find(name); {
		case !known:
			d.retired[name] = value
		case setting.Type == sdk.SettingSecret:
			d.plaintext[name] = value
		case isNull(value):
		default:
			d.values[name] = value
			d.unreadable = d.unreadable || !fits(setting, value)
		}
	}
	return d
}

func (d document) secretRef(name string) secrets.Ref {
	return secrets.Ref{Scope: d.key.Plugin, AccountID: d.key.AccountID, Name: string(d.key.Layer) + "/" + name}
}

// apply changes the values, and returns the secrets to store, nil for one to clear.
func (d document) apply(change Values) (map[string]*string, error) {
	toVault := map[string]*string{}
	for name, value := range d.plaintext {
		if text := secretText(value); text != "" {
			toVault[name] = &text
		}
	}
	for name, value := range change {
		setting, known := d.declared.find(name)
		if err := checkValue(setting, value); err != nil {
			return nil, invalidSetting("the setting %q: %v", name, err)
		}
		switch secret := setting.Type == sdk.SettingSecret; {
		case !known:
			return nil, invalidSetting("the plugin has no setting %q here", name)
		case !fits(setting, value):
			return nil, invalidSetting("the setting %q takes a value of the type %s", name, setting.Type)
		case secret && isNull(value):
			toVault[name] = nil
		case secret && secretText(value) == "": // a form sends a blank for what it cannot show
		case secret && d.key.Layer == pluginsettings.Defaults:
			return nil, invalidSetting("%q is a secret, and those have no default: each account sets its own", name)
		case secret:
			toVault[name] = new(secretText(value))
		case isNull(value):
			delete(d.values, name)
		default:
			d.values[name] = value
		}
	}
	return toVault, nil
}

// checkValue asks the plugin about a value of the right type that would be stored.
func checkValue(setting sdk.Setting, value json.RawMessage) error {
	var decoded any
	if setting.Check == nil || !fits(setting, value) || json.Unmarshal(value, &decoded) != nil || decoded == nil || decoded == "" {
		return nil //nolint:nilerr // the type is checked next
	}
	return Protect(func() error { return setting.Check(decoded) })
}

// secretText is a secret as it was given, or "" if it is blank.
func secretText(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return text
}

func invalidSetting(format string, args ...any) error {
	return fault.New(fault.Invalid, "invalid_setting", format, args...)
}
