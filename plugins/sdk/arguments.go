package sdk

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// decodeArguments checks arguments against a schema from schemaFor, and fills
// in the struct. Its errors are written for a model that has to correct a call.
func decodeArguments(arguments json.RawMessage, schema *jsonschema.Schema, into any) error {
	if len(bytes.TrimSpace(arguments)) == 0 {
		arguments = json.RawMessage("{}")
	}
	var value any
	if err := json.Unmarshal(arguments, &value); err != nil {
		return fmt.Errorf("the arguments are not valid JSON: %w", err)
	}
	object, ok := value.(map[string]any)
	if !ok {
		return fmt.Errorf("the arguments must be an object, not %s", withArticle(typeOf(value)))
	}
	if err := checkObject(object, schema, ""); err != nil {
		return err
	}
	err := json.Unmarshal(arguments, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("argument %q must be a plain %s, not the %s", mismatch.Field, mismatch.Type.Kind(), mismatch.Value)
	}
	return err
}

func checkObject(object map[string]any, schema *jsonschema.Schema, prefix string) error {
	var problems []error
	for name, value := range object {
		if err := checkMember(name, value, schema, prefix); err != nil {
			problems = append(problems, err)
		}
	}
	for _, name := range schema.Required {
		if object[name] == nil {
			problems = append(problems, fmt.Errorf("missing required argument %q", prefix+name))
		}
	}
	// The same mistake must read the same each time, for a loop to be noticed.
	slices.SortFunc(problems, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return errors.Join(problems[:min(len(problems), 8)]...)
}

func checkMember(name string, value any, object *jsonschema.Schema, prefix string) error {
	schema, known := object.Properties[name]
	if !known {
		// The library writes "no other properties" as "not anything".
		if schema = object.AdditionalProperties; schema != nil && schema.Not != nil {
			names := slices.Sorted(maps.Keys(object.Properties))
			return fmt.Errorf("unknown argument %.80q; the known ones are [%s]", prefix+name, strings.Join(names, ", "))
		}
	}
	if value == nil || value == "" && schema != nil && schema.Enum != nil && !slices.Contains(object.Required, name) {
		return nil
	}
	return checkValue(value, schema, prefix+name)
}

func checkValue(value any, schema *jsonschema.Schema, name string) error {
	if schema == nil || schema.Type == "" {
		return nil
	}
	if got := typeOf(value); got != schema.Type && (got != "integer" || schema.Type != "number") {
		return fmt.Errorf("argument %q must be %s, not %s", name, withArticle(schema.Type), withArticle(got))
	}
	switch value := value.(type) {
	case map[string]any:
		return checkObject(value, schema, name+".")
	case []any:
		for i, item := range value {
			if err := checkValue(item, schema.Items, fmt.Sprintf("%s[%d]", name, i)); err != nil {
				return err
			}
		}
	case string:
		if schema.Enum != nil && !slices.Contains(schema.Enum, any(value)) {
			return fmt.Errorf("argument %q must be one of %q, not %.80q", name, schema.Enum, value)
		}
	}
	return nil
}

func typeOf(value any) string {
	switch value := value.(type) {
	case map[string]any:
		return "object"
	case []any:
		return "array"
	case string:
		return "string"
	case bool:
		return "boolean"
	case float64:
		if value == math.Trunc(value) {
			return "integer"
		}
		return "number"
	default:
		return "null"
	}
}

func withArticle(typeName string) string {
	switch typeName {
	case "null":
		return typeName
	case "object", "array", "integer":
		return "an " + typeName
	default:
		return "a " + typeName
	}
}
