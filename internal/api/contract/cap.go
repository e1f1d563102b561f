package contract

import (
	"encoding/json"

	"github.com/danielgtaylor/huma/v2"
)

// Cap is a change to a monthly cap, where absent keeps it and null removes it.
type Cap struct {
	Set bool
	// MicroDollars is nil for no cap.
	MicroDollars *int64
}

// MarshalJSON writes the number, or null.
func (c Cap) MarshalJSON() ([]byte, error) { return json.Marshal(c.MicroDollars) }

// UnmarshalJSON reads a number, or null.
func (c *Cap) UnmarshalJSON(data []byte) error {
	c.Set = true
	return json.Unmarshal(data, &c.MicroDollars)
}

// Schema describes the JSON form.
func (Cap) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeInteger, Nullable: true, Minimum: new(0.0), Description: "In micro-dollars. Null removes the cap."}
}
