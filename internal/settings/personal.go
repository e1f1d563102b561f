package settings

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/elowend/elowen/internal/fault"
)

// PersonalNames lists the settings that a preset or a person can have of their own.
func PersonalNames() []string { return []string{"defaultModel", "inlineLimit", "maxSteps", "timezone"} }

// Layer is the settings of one preset or one person.
type Layer struct {
	// Values holds what can be read.
	Values Patch
	// Unreadable names what cannot. That falls through to the layer below.
	Unreadable []string

	// document keeps every stored key, and is nil if the text is no JSON object.
	document Patch
}

// ReadLayer reads stored settings. Damage to one leaves the others in force.
func ReadLayer(text string) Layer {
	layer := Layer{Values: Patch{}, document: Patch{}}
	if text != "" && (json.Unmarshal([]byte(text), &layer.document) != nil || layer.document == nil) {
		return Layer{Values: Patch{}, Unreadable: PersonalNames()}
	}
	for _, name := range PersonalNames() {
		value, set := layer.document[name]
		if !set {
			continue
		}
		if _, err := decode(Patch{name: value}); err != nil {
			layer.Unreadable = append(layer.Unreadable, name)
		} else {
			layer.Values[name] = value
		}
	}
	return layer
}

// Patched returns the text to store after a patch. A setting that is unreadable
// takes only a null, so that nothing is overwritten unknowingly.
func (l Layer) Patched(patch Patch) (string, error) {
	document := Patch{}
	maps.Copy(document, l.document)
	for name, value := range patch {
		switch {
		case !slices.Contains(PersonalNames(), name):
			return "", invalid("%q is not a personal setting: those are %v", name, PersonalNames())
		case l.document == nil, slices.Contains(l.Unreadable, name) && !isNull(value):
			return "", fault.New(fault.Conflict, "settings_unreadable", "the stored setting %q cannot be read: reset it to go on", name)
		case isNull(value):
			delete(document, name)
			continue
		}
		values, err := decode(Patch{name: value})
		if err == nil {
			err = values.validateTimezone()
		}
		if err != nil {
			return "", invalid("%v", err)
		}
		document[name] = value
	}
	if l.document == nil {
		return "", fault.New(fault.Conflict, "settings_unreadable", "the stored settings cannot be read: reset them to go on")
	}
	text, err := json.Marshal(document)
	return string(text), err
}

// With lays stored settings over these, each replacing whole values of those
// before it: a preset's, and then a person's.
func (v Values) With(layers ...string) Values {
	for _, text := range layers {
		if text == "" || text == "{}" {
			continue
		}
		if readable, err := json.Marshal(ReadLayer(text).Values); err == nil {
			_ = json.Unmarshal(readable, &v) // each value has decoded once already
		}
	}
	return v
}

type layersKey struct{}

// WithLayers says whose settings hold under a context. See [Service.For].
func WithLayers(ctx context.Context, layers ...string) context.Context {
	return context.WithValue(ctx, layersKey{}, layers)
}

// For returns the instance's settings under the context's layers.
func (s *Service) For(ctx context.Context) Values {
	layers, _ := ctx.Value(layersKey{}).([]string)
	return s.Current().With(layers...)
}

func isNull(value json.RawMessage) bool { return string(value) == "null" }
