package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	maxSchemaBytes = 64 << 10
	// maxSchemaParts stops references that multiply.
	maxSchemaParts = 5000
	maxSchemaDepth = 16
)

type object = map[string]any

// repairer rebuilds a schema from the keywords that every provider takes. What it
// drops only lets more through, and the server checks its arguments itself.
type repairer struct {
	root    object
	parts   int
	repairs []string
}

// repairSchema returns a schema without references, and what was wrong with it.
func repairSchema(given any) (_ json.RawMessage, repairs []string, _ error) {
	root, isObject := given.(object)
	if !isObject && given != nil {
		return nil, nil, errors.New("its schema is not a JSON object")
	}
	r := &repairer{root: root}
	schema := r.schema(root, []string{"#"}, 0)
	if kind, isOne := schema["type"].(string); isOne && kind != "object" {
		return nil, nil, fmt.Errorf("its arguments are of the type %s, and not an object", kind)
	}
	properties, _ := schema["properties"].(object)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if name == "" || len(name) > maxToolName || plain(name) != strings.ReplaceAll(name, ".", "_") {
			return nil, nil, fmt.Errorf("providers refuse an argument named %q", name)
		}
	}
	schema["type"] = "object"
	delete(schema, "enum") // which providers refuse at the top
	delete(schema, "const")
	encoded := encode(schema)
	if r.parts > maxSchemaParts || len(encoded) > maxSchemaBytes {
		return nil, nil, fmt.Errorf("its schema, with references written out, is over %d KiB", maxSchemaBytes>>10)
	}
	slices.Sort(r.repairs)
	return json.RawMessage(encoded), slices.Compact(r.repairs), nil
}

func (r *repairer) note(repair string) { r.repairs = append(r.repairs, repair) }

// schema rebuilds one, inside the references that are being followed.
func (r *repairer) schema(given any, following []string, depth int) object {
	in, _ := given.(object)
	out := object{}
	if r.parts++; r.parts > maxSchemaParts {
		return out
	} else if depth > maxSchemaDepth {
		r.note("what is nested too deeply takes any value")
		return out
	}
	if reference, refers := in["$ref"].(string); refers {
		target, found := r.resolve(reference)
		switch {
		case !found:
			r.note("a reference to nothing takes any value")
		case slices.Contains(following, reference):
			r.note("a recursive reference is cut short")
			out = r.schema(object{"type": target["type"], "items": object{}, "description": "Has the same shape as what holds it."}, nil, depth+1)
		default:
			out = r.schema(target, append(slices.Clip(following), reference), depth+1)
		}
	}
	inner := func(given any) object { return r.schema(given, following, depth+1) }
	for keyword, value := range in {
		if kept := keep(keyword, value, inner); kept != nil {
			out[keyword] = kept
		}
	}
	r.complete(out)
	return out
}

// complete makes a schema's keywords agree with each other.
func (r *repairer) complete(schema object) {
	kinds, _ := schema["type"].([]any)
	isArray := schema["type"] == "array" || slices.Contains(kinds, "array")
	if isArray && schema["items"] == nil {
		r.note("an array without items takes any")
		schema["items"] = object{}
	} else if !isArray && schema["type"] != nil {
		delete(schema, "items")
	}
	if schema["type"] == "object" && schema["properties"] == nil {
		schema["properties"] = object{}
	}
	if required, has := schema["required"].([]any); has {
		properties, _ := schema["properties"].(object)
		schema["required"] = slices.DeleteFunc(required, func(name any) bool { return properties[fmt.Sprint(name)] == nil })
	}
}

// keep returns a keyword's value as it is passed on, or nil.
func keep(keyword string, value any, inner func(any) object) any {
	switch value := value.(type) {
	case string:
		if keyword == "description" || keyword == "title" || keyword == "format" || keyword == "const" || keyword == "default" || keyword == "type" && isType(value) {
			return value
		}
	case float64:
		isCount := slices.Contains([]string{"minLength", "maxLength", "minItems", "maxItems"}, keyword) && value >= 0 && value == float64(int32(value))
		if isCount || slices.Contains([]string{"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "const", "default"}, keyword) {
			return value
		}
	case bool:
		if slices.Contains([]string{"additionalProperties", "uniqueItems", "const", "default"}, keyword) {
			return value
		}
	case []any:
		return keepList(keyword, value, inner)
	case object:
		switch keyword {
		case "items", "additionalProperties":
			return inner(value)
		case "properties":
			properties := object{}
			for name, property := range value {
				properties[name] = inner(property)
			}
			return properties
		}
	}
	return nil
}

func keepList(keyword string, list []any, inner func(any) object) any {
	var kept []any
	for _, item := range list {
		name, isText := item.(string)
		switch keyword {
		case "enum":
			kept = append(kept, item)
		case "required", "type":
			if isText && !slices.Contains(kept, item) && (keyword == "required" || isType(name)) {
				kept = append(kept, item)
			}
		case "anyOf", "oneOf", "allOf", "items":
			kept = append(kept, inner(item))
		}
	}
	switch {
	case len(kept) == 0:
		return nil
	case keyword == "items": // a tuple, as older drafts wrote one
		return object{"anyOf": kept}
	}
	return kept
}

func isType(name string) bool {
	return slices.Contains([]string{"object", "array", "string", "number", "integer", "boolean", "null"}, name)
}

// resolve follows a JSON pointer into the same schema. Nothing is ever fetched.
func (r *repairer) resolve(reference string) (object, bool) {
	pointer, err := url.PathUnescape(reference)
	steps := strings.Split(pointer, "/")
	if err != nil || steps[0] != "#" {
		return nil, false
	}
	var at any = r.root
	for _, step := range steps[1:] {
		list, _ := at.([]any)
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list) {
			at = list[i]
		} else {
			members, _ := at.(object)
			at = members[strings.NewReplacer("~1", "/", "~0", "~").Replace(step)]
		}
	}
	target, found := at.(object)
	return target, found
}
