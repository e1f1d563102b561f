// Package memory is the plugin with which a model finds and keeps memories. An
// account that is not granted it has no recall and no curator either.
package memory

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/elowend/elowen/plugins/sdk"
)

const defaultLimit, maxLimit = 10, 50

// New returns the plugin.
func New() sdk.Plugin { return plugin{} }

type plugin struct{}

func (plugin) Manifest() sdk.Manifest {
	return sdk.Manifest{Name: "memory", Version: "1.0.0", Label: "Memory", Description: "Remember things from one conversation to the next."}
}

func (plugin) Register(host sdk.Host) error {
	for _, tool := range []sdk.Tool{
		sdk.NewTool(sdk.Spec{Name: "MemorySearch", Description: "Search what you remember from other conversations.", ReadOnly: true, InDaemon: true}, search),
		sdk.NewTool(sdk.Spec{
			Name: "MemoryAdd", Description: "Remember one lasting thing, never a secret. importance: 1 (days) to 5 (for good).", Repeatable: true, InDaemon: true,
		}, add),
		sdk.NewTool(rare("MemoryUpdate", "Change a memory. What you leave out stays."), update),
		sdk.NewTool(rare("MemoryMerge", "Replace memories that overlap with one."), merge),
		sdk.NewTool(rare("MemoryDelete", "Forget a memory that is wrong or outdated. The person can restore it."), forget),
		sdk.NewTool(sdk.Spec{Name: "MemoryListRecent", Description: "List the memories that changed last.", ReadOnly: true, InDaemon: true, Deferred: true}, recent),
		sdk.NewTool(sdk.Spec{Name: "MemoryCategories", Description: "List the categories of memories.", ReadOnly: true, InDaemon: true, Deferred: true}, categories),
		sdk.NewTool(rare("MemoryCategorySave", "Create a category of memories or, given category, change that one."), saveCategory),
		sdk.NewTool(sdk.Spec{Name: "MemoryCategoryDelete", Description: "Delete a category. Personal memories in it stay.", InDaemon: true, Deferred: true}, deleteCategory),
	} {
		host.AddTool(tool)
	}
	return nil
}

func rare(name, description string) sdk.Spec {
	return sdk.Spec{Name: name, Description: description, Repeatable: true, InDaemon: true, Deferred: true}
}

// reach is the argument without which a call changes only what is personal.
type reach struct {
	Shared bool `json:"shared,omitempty" jsonschema:"Needed to change what a project's members see. The person is asked"`
}

func (r reach) Intent(sdk.Call) sdk.Intent {
	if r.Shared {
		return sdk.Intent{}
	}
	return sdk.Intent{Effect: sdk.EffectRemember}
}

func (r reach) of(call sdk.Call) sdk.Memories {
	if r.Shared {
		return call.Memories().Sharing()
	}
	return call.Memories()
}

type searchInput struct {
	Query string `json:"query"`
	Limit int    `json:"limit,omitempty"`
}

func (in searchInput) Validate() error {
	if strings.TrimSpace(in.Query) == "" {
		return errors.New("query is empty")
	}
	return nil
}

func search(ctx context.Context, call sdk.Call, in searchInput) (sdk.Result, error) {
	return list(call.Memories().Search(ctx, in.Query, bounded(in.Limit)))
}

type recentInput struct {
	Limit int `json:"limit,omitempty"`
}

func recent(ctx context.Context, call sdk.Call, in recentInput) (sdk.Result, error) {
	return list(call.Memories().Recent(ctx, bounded(in.Limit)))
}

type weight struct {
	Kind       string `json:"kind,omitempty" enum:"fact,preference,decision,feedback"`
	Importance int    `json:"importance,omitempty"`
}

type addInput struct {
	Body string `json:"body"`
	weight
}

func (addInput) Intent(sdk.Call) sdk.Intent { return sdk.Intent{Effect: sdk.EffectRemember} }

func add(ctx context.Context, call sdk.Call, in addInput) (sdk.Result, error) {
	m, err := call.Memories().Add(ctx, sdk.MemoryDraft{Body: in.Body, Kind: in.Kind, Importance: in.Importance})
	return sdk.Result{Text: "Remembered as " + m.ID}, err
}

type updateInput struct {
	ID   string `json:"id"`
	Body string `json:"body,omitempty"`
	weight
	Category string `json:"category,omitempty" jsonschema:"A category's name, or none. A shared one shares the memory"`
	reach
}

func update(ctx context.Context, call sdk.Call, in updateInput) (sdk.Result, error) {
	m, err := in.of(call).Update(ctx, in.ID, sdk.MemoryDraft{Body: in.Body, Kind: in.Kind, Importance: in.Importance, Category: in.Category})
	return sdk.Result{Text: "Updated:\n" + m.String()}, err
}

type mergeInput struct {
	IDs  []string `json:"ids"`
	Body string   `json:"body" jsonschema:"All that is worth keeping of them"`
	weight
	reach
}

func merge(ctx context.Context, call sdk.Call, in mergeInput) (sdk.Result, error) {
	m, err := in.of(call).Merge(ctx, in.IDs, sdk.MemoryDraft{Body: in.Body, Kind: in.Kind, Importance: in.Importance})
	return sdk.Result{Text: "Merged into " + m.ID}, err
}

type deleteInput struct {
	ID string `json:"id"`
	reach
}

func forget(ctx context.Context, call sdk.Call, in deleteInput) (sdk.Result, error) {
	return sdk.Result{Text: "Deleted."}, in.of(call).Delete(ctx, in.ID)
}

func bounded(limit int) int { return min(cmp.Or(max(limit, 0), defaultLimit), maxLimit) }

func list(found []sdk.Memory, err error) (sdk.Result, error) {
	lines := make([]string, len(found))
	for i, m := range found {
		lines[i] = m.String()
	}
	return sdk.Result{Text: cmp.Or(strings.Join(lines, "\n"), "No memories were found.")}, err
}
