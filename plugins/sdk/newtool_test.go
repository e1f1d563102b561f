package sdk_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/plugins/sdk"
)

type order struct {
	Name  string          `json:"name"`
	Size  string          `json:"size,omitempty" enum:"small,large"`
	Count *int            `json:"count,omitempty"`
	Price float64         `json:"price,omitempty"`
	Items []sdk.Option    `json:"items,omitempty"`
	Tags  map[string]bool `json:"tags,omitempty"`
	Extra json.RawMessage `json:"extra,omitempty"`
}

func (o order) Validate() error {
	if o.Name == "nobody" {
		return errors.New("name someone")
	}
	return nil
}

func (o order) Intent(sdk.Call) sdk.Intent { return sdk.Intent{Effect: sdk.EffectEdit, Path: o.Name} }

func echo[In any](spec sdk.Spec) sdk.Tool {
	return sdk.NewTool(spec, func(_ context.Context, _ sdk.Call, in In) (sdk.Result, error) {
		text, err := json.Marshal(in)
		return sdk.Result{Text: string(text)}, err
	})
}

func TestSchemas(t *testing.T) {
	t.Parallel()
	spec, err := echo[order](sdk.Spec{}).Spec()
	require.NoError(t, err)
	assert.NotContains(t, string(spec.Schema), "null")
	assert.Contains(t, string(spec.Schema), `"enum":["small","large"]`)

	spec, err = echo[struct{}](sdk.Spec{}).Spec()
	require.NoError(t, err)
	assert.JSONEq(t, `{"type":"object","properties":{},"additionalProperties":false}`, string(spec.Schema))

	_, err = echo[string](sdk.Spec{Name: "Odd"}).Spec()
	require.EqualError(t, err, "tool Odd: its arguments must be a struct, not string")
}

func TestBadArgumentsAreNamed(t *testing.T) {
	t.Parallel()
	for arguments, want := range map[string]string{
		``:                                       `missing required argument "name"`,
		`{"name":null}`:                          `missing required argument "name"`,
		`{"Name":"a"}`:                           `unknown argument "Name"; the known ones are [count, extra, items, name, price, size, tags]`,
		`{"name":1}`:                             `argument "name" must be a string, not an integer`,
		`{"name":"a","count":1.5}`:               `argument "count" must be an integer, not a number`,
		`{"name":"a","count":1e30}`:              `argument "count" must be a plain int, not the number 1e30`,
		`{"name":"a","size":"huge"}`:             `argument "size" must be one of ["small" "large"], not "huge"`,
		`{"name":"a","items":[{"label":""},{}]}`: `missing required argument "items[1].label"`,
		`{"name":"a","items":[null]}`:            `argument "items[0]" must be an object, not null`,
		`{"name":"a","tags":{"x":"yes"}}`:        `argument "tags.x" must be a boolean, not a string`,
		`[]`:                                     `the arguments must be an object, not an array`,
		`{"name":"a"} x`:                         `the arguments are not valid JSON`,
		`{"name":"nobody"}`:                      `name someone`,
	} {
		_, err := echo[order](sdk.Spec{}).Bind([]byte(arguments))
		assert.ErrorContains(t, err, want, arguments)
	}
}

func TestNullIsAbsent(t *testing.T) {
	t.Parallel()
	call, err := echo[order](sdk.Spec{}).Bind([]byte(`{"name":"a","size":"","count":null,"items":null,"price":2,"extra":[1]}`))
	require.NoError(t, err)
	result, err := call.Run(t.Context(), nil)
	require.NoError(t, err)
	assert.JSONEq(t, `{"name":"a","price":2,"extra":[1]}`, result.Text)
}

func TestIntents(t *testing.T) {
	t.Parallel()
	intent := func(tool sdk.Tool, arguments string) sdk.Intent {
		call, err := tool.Bind([]byte(arguments))
		require.NoError(t, err)
		return call.Intent(nil)
	}
	assert.Equal(t, sdk.Intent{Effect: sdk.EffectEdit, Path: "a"}, intent(echo[order](sdk.Spec{}), `{"name":"a"}`))
	assert.Equal(t, sdk.Intent{Effect: sdk.EffectRead}, intent(echo[struct{}](sdk.Spec{ReadOnly: true}), `{}`))
	assert.Zero(t, intent(echo[struct{}](sdk.Spec{}), `{}`))
}
