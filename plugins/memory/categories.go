package memory

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/elowend/elowen/plugins/sdk"
)

func categories(ctx context.Context, call sdk.Call, _ struct{}) (sdk.Result, error) {
	all, err := call.Memories().Categories(ctx)
	lines := make([]string, len(all))
	for i, c := range all {
		lines[i] = describe(c)
	}
	return sdk.Result{Text: cmp.Or(strings.Join(lines, "\n"), "There are no categories.")}, err
}

type categoryInput struct {
	Category    string `json:"category,omitempty" jsonschema:"The id of the one to change"`
	Name        string `json:"name,omitempty"`
	Icon        string `json:"icon,omitempty" enum:"folder,user,briefcase,code,book,heart,house,star,lightbulb,wrench,globe,calendar"`
	Description string `json:"description,omitempty" jsonschema:"What belongs in it"`
	reach
}

func saveCategory(ctx context.Context, call sdk.Call, in categoryInput) (_ sdk.Result, err error) {
	c := sdk.MemoryCategory{Name: in.Name, Icon: in.Icon, Description: in.Description, Shared: in.Shared}
	if in.Category == "" {
		c, err = in.of(call).AddCategory(ctx, c)
	} else {
		c, err = in.of(call).UpdateCategory(ctx, in.Category, c)
	}
	return sdk.Result{Text: "Saved:\n" + describe(c)}, err
}

type categoryName struct {
	Category string `json:"category" jsonschema:"A name or an id"`
	reach
}

func deleteCategory(ctx context.Context, call sdk.Call, in categoryName) (sdk.Result, error) {
	return sdk.Result{Text: "Deleted."}, in.of(call).DeleteCategory(ctx, in.Category)
}

func describe(c sdk.MemoryCategory) string {
	owner := "personal"
	if c.Shared {
		owner = "shared"
	}
	return strings.TrimSpace(fmt.Sprintf("- %s %q (%s, %d memories) %s", c.ID, c.Name, owner, c.Memories, c.Description))
}
