package sdk

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// NewTool makes a tool whose arguments are the fields of the struct In. A field
// is required unless its json tag says omitempty or omitzero. Its jsonschema tag
// describes it, and an enum tag lists a string's values, separated by commas.
//
// In may have these methods:
//
//	Validate() error    // refuses arguments before anyone is asked to approve them
//	Intent(Call) Intent // by default EffectRead if the tool is read-only, else none
//	Preview(context.Context, Call) string // see [Previewer]
func NewTool[In any](spec Spec, run func(ctx context.Context, call Call, in In) (Result, error)) Tool {
	tool := &typedTool[In]{spec: spec, run: run}
	tool.spec.Description = strings.TrimSpace(spec.Description)
	if tool.schema, tool.err = schemaFor(reflect.TypeFor[In]()); tool.err == nil {
		tool.spec.Schema, tool.err = json.Marshal(tool.schema)
	}
	if tool.err != nil {
		tool.err = fmt.Errorf("tool %s: %w", spec.Name, tool.err)
	}
	return tool
}

type typedTool[In any] struct {
	spec   Spec
	schema *jsonschema.Schema
	err    error
	run    func(context.Context, Call, In) (Result, error)
}

func (t *typedTool[In]) Spec() (Spec, error) { return t.spec, t.err }

func (t *typedTool[In]) Bind(arguments json.RawMessage) (Invocation, error) {
	if t.err != nil {
		return nil, t.err
	}
	bound := &invocation[In]{tool: t}
	if err := decodeArguments(arguments, t.schema, &bound.in); err != nil {
		return nil, err
	}
	if in, ok := any(&bound.in).(interface{ Validate() error }); ok {
		if err := in.Validate(); err != nil {
			return nil, err
		}
	}
	return bound, nil
}

type invocation[In any] struct {
	tool *typedTool[In]
	in   In
}

func (i *invocation[In]) Intent(call Call) Intent {
	if in, ok := any(&i.in).(interface{ Intent(Call) Intent }); ok {
		return in.Intent(call)
	}
	if i.tool.spec.ReadOnly {
		return Intent{Effect: EffectRead}
	}
	return Intent{}
}

func (i *invocation[In]) Preview(ctx context.Context, call Call) string {
	if in, ok := any(&i.in).(Previewer); ok {
		return in.Preview(ctx, call)
	}
	return ""
}

func (i *invocation[In]) Run(ctx context.Context, call Call) (Result, error) {
	return i.tool.run(ctx, call, i.in)
}

func schemaFor(in reflect.Type) (*jsonschema.Schema, error) {
	if in.Kind() != reflect.Struct {
		return nil, fmt.Errorf("its arguments must be a struct, not %s", in)
	}
	schema, err := jsonschema.ForType(in, &jsonschema.ForOptions{
		TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[json.RawMessage](): {}},
	})
	if err != nil {
		return nil, err
	}
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{} // some providers insist on it
	}
	refine(schema, in)
	return schema, nil
}

// refine applies enum tags and removes unions with null, which some providers
// refuse.
func refine(schema *jsonschema.Schema, of reflect.Type) {
	if schema == nil {
		return
	}
	schema.Types = slices.DeleteFunc(schema.Types, func(name string) bool { return name == "null" })
	if len(schema.Types) == 1 {
		schema.Type = schema.Types[0]
	}
	schema.Types = nil
	for of.Kind() == reflect.Pointer {
		of = of.Elem()
	}
	switch of.Kind() {
	case reflect.Slice, reflect.Array:
		refine(schema.Items, of.Elem())
	case reflect.Map:
		refine(schema.AdditionalProperties, of.Elem())
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(of) {
			refineField(schema, field)
		}
	default:
	}
}

func refineField(object *jsonschema.Schema, field reflect.StructField) {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	if name == "" {
		name = field.Name
	}
	property := object.Properties[name]
	if property == nil || !field.IsExported() {
		return
	}
	refine(property, field.Type)
	if values, ok := field.Tag.Lookup("enum"); ok {
		for value := range strings.SplitSeq(values, ",") {
			property.Enum = append(property.Enum, value)
		}
	}
}
