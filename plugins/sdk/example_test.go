package sdk_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/elowend/elowen/plugins/sdk"
)

func ExampleNewTool() {
	type arguments struct {
		Word  string `json:"word" jsonschema:"What to say"`
		Times int    `json:"times,omitempty"`
	}
	tool := sdk.NewTool(sdk.Spec{Name: "Echo", Description: "Repeats a word.", ReadOnly: true},
		func(_ context.Context, _ sdk.Call, in arguments) (sdk.Result, error) {
			return sdk.Result{Text: strings.Repeat(in.Word, max(in.Times, 1))}, nil
		})

	// A plugin passes the tool to Host.AddTool, and the host does the rest.
	spec, _ := tool.Spec()
	fmt.Println(string(spec.Schema))

	_, err := tool.Bind([]byte(`{"word": "ha", "times": "3"}`))
	fmt.Println(err)

	invocation, _ := tool.Bind([]byte(`{"word": "ha", "times": 3}`))
	result, _ := invocation.Run(context.Background(), nil)
	fmt.Println(result.Text)
	// Output:
	// {"type":"object","properties":{"word":{"type":"string","description":"What to say"},"times":{"type":"integer"}},"required":["word"],"additionalProperties":false}
	// argument "times" must be an integer, not a string
	// hahaha
}
