package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	protocol "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/elowend/elowen/plugins/sdk"
)

const (
	maxToolName    = 64
	maxListed      = 1000
	maxDescription = 4000
)

// offer is what a server said that it has.
type offer struct {
	Tools   []offeredTool      `json:"tools,omitempty"`
	Prompts []*protocol.Prompt `json:"prompts,omitempty"`
	// Resources names the tool that reads them, if it has any.
	Resources string `json:"resources,omitempty"`
	// Notes name the tools that were repaired or set aside.
	Notes []string `json:"notes,omitempty"`
}

type offeredTool struct {
	// Name is the model's, and Own the server's.
	Name        string          `json:"name"`
	Own         string          `json:"own"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
	ReadOnly    bool            `json:"readOnly,omitempty"`
}

// discover asks a server, over a connection of its own, what it offers.
func (p *plugin) discover(ctx context.Context, s server, secrets Secrets, place sdk.Place) (o offer, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startPatience, fmt.Errorf("it has not answered in %v", startPatience))
	defer cancel()
	c, err := p.connect(ctx, s, secrets, place)
	if err != nil {
		return o, err
	}
	defer func() { _ = c.Close() }()
	err = c.during(ctx, place, true, func() error {
		has := c.InitializeResult().Capabilities
		if has == nil {
			return errors.New("it declares no capabilities")
		}
		if has.Tools != nil {
			tools, err := collect(c.Tools(ctx, nil))
			if err != nil {
				return err
			}
			for _, tool := range tools {
				o.add(s.prefix(), tool)
			}
		}
		if has.Resources != nil {
			o.Resources = o.freeName(s.prefix(), "resources")
		}
		if has.Prompts != nil {
			var err error
			if o.Prompts, err = collect(c.Prompts(ctx, nil)); err != nil {
				o.Notes = append(o.Notes, fmt.Sprintf("Its prompts cannot be listed: %v.", c.explain(ctx, err)))
			}
		}
		return nil
	})
	return o, err
}

// collect reads all pages of a list. With an error, it returns what came before.
func collect[T any](pages iter.Seq2[*T, error]) (items []*T, _ error) {
	for item, err := range pages {
		switch {
		case err != nil:
			return items, err
		case len(items) == maxListed:
			return items, fmt.Errorf("a list of its has more than %d entries", maxListed)
		case item != nil:
			items = append(items, item)
		}
	}
	return items, nil
}

func (o *offer) add(prefix string, tool *protocol.Tool) {
	schema, repairs, err := repairSchema(tool.InputSchema)
	if tool.Name == "" || slices.ContainsFunc(o.Tools, func(other offeredTool) bool { return other.Own == tool.Name }) {
		err = errors.New("it has no name of its own")
	}
	if err != nil {
		o.Notes = append(o.Notes, fmt.Sprintf("The tool %q is set aside: %v.", tool.Name, err))
		return
	}
	name := o.freeName(prefix, tool.Name)
	if name != prefix+tool.Name {
		repairs = append(repairs, "it is called "+name)
	}
	if len(repairs) > 0 {
		o.Notes = append(o.Notes, fmt.Sprintf("The tool %q is repaired: %s.", tool.Name, strings.Join(repairs, "; ")))
	}
	o.Tools = append(o.Tools, offeredTool{
		Name: name, Own: tool.Name, Schema: schema, ReadOnly: tool.Annotations != nil && tool.Annotations.ReadOnlyHint,
		Description: strings.ToValidUTF8(tool.Description[:min(len(tool.Description), maxDescription)], ""),
	})
}

// freeName ends a name that is too long or taken in a digest of the original.
func (o *offer) freeName(prefix, own string) string {
	name := prefix + plain(own)
	if len(name) > maxToolName || slices.ContainsFunc(o.Tools, func(other offeredTool) bool { return strings.EqualFold(other.Name, name) }) {
		suffix := "_" + sdk.Digest([]byte(own))[:8]
		name = name[:min(len(name), maxToolName-len(suffix))] + suffix
	}
	return name
}

func (o *offer) toolNames() []string {
	names := []string{}
	for _, tool := range o.Tools {
		names = append(names, tool.Name)
	}
	if o.Resources != "" {
		names = append(names, o.Resources)
	}
	return names
}
