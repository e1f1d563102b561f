// Package pluginhost registers plugins and holds what they offer.
package pluginhost

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"slices"

	"github.com/elowend/elowen/plugins/sdk"
)

// Services is what the daemon lends to plugins.
type Services struct {
	Logger   *slog.Logger
	Settings Settings
	Timezone func(context.Context) (string, error)
}

// Tool is a registered tool.
type Tool struct {
	sdk.Spec
	Plugin string
	// Digest changes with anything of the tool that a model is shown.
	Digest [sha256.Size]byte
	Bind   func(arguments []byte) (sdk.Invocation, error)
}

// Status says how a plugin's registration went.
type Status struct {
	sdk.Manifest
	// Err is why the plugin was set aside, or nil.
	Err error
}

// Registry holds what the plugins registered. It does not change after [Load].
type Registry struct {
	logger   *slog.Logger
	statuses []Status
	cleaners []string
	offers
}

// offers is what one plugin, or all of them, added.
type offers struct {
	tools    []*Tool
	prompts  []systemPrompt
	contexts []turnContext
	routes   []Route
	cleanups []projectCleanup
}

type systemPrompt struct{ plugin, text string }

type turnContext struct {
	plugin string
	where  sdk.Placement
	text   sdk.TurnContext
}

// Load registers plugins in order. One that fails is set aside, whole.
func Load(plugins []sdk.Plugin, services Services) *Registry {
	r := &Registry{logger: services.Logger}
	for _, plugin := range plugins {
		h := &host{services: services, registry: r}
		err := h.register(plugin)
		r.statuses = append(r.statuses, Status{Manifest: h.manifest, Err: err})
		if len(h.cleanups) > 0 {
			r.cleaners = append(r.cleaners, h.manifest.Name)
		}
		if err != nil {
			r.logger.Error("a plugin was set aside", "plugin", h.manifest.Name, "error", err)
			continue
		}
		r.tools = append(r.tools, h.tools...)
		r.prompts = append(r.prompts, h.prompts...)
		r.contexts = append(r.contexts, h.contexts...)
		r.routes = append(r.routes, h.routes...)
		r.cleanups = append(r.cleanups, h.cleanups...)
	}
	return r
}

// Plugins lists every plugin of the build.
func (r *Registry) Plugins() []Status { return slices.Clone(r.statuses) }

// Tools lists the tools in the order of their registration.
func (r *Registry) Tools() []*Tool { return slices.Clone(r.tools) }

// Tool returns the tool of that name, or nil.
func (r *Registry) Tool(name string) *Tool { return r.find(name) }

// SystemPrompts returns the granted plugins' parts of the system prompt.
func (r *Registry) SystemPrompts(granted func(plugin string) bool) []string {
	var texts []string
	for _, prompt := range r.prompts {
		if granted(prompt.plugin) {
			texts = append(texts, prompt.text)
		}
	}
	return texts
}

// TurnContext collects the granted plugins' texts for one side of an input.
func (r *Registry) TurnContext(ctx context.Context, turn sdk.Turn, where sdk.Placement, granted func(plugin string) bool) []string {
	var texts []string
	for _, c := range r.contexts {
		if c.where != where || !granted(c.plugin) {
			continue
		}
		err := Protect(func() error {
			if text := c.text(ctx, turn); text != "" {
				texts = append(texts, text)
			}
			return nil
		})
		if err != nil {
			r.logger.Error("a turn context was left out", "plugin", c.plugin, "error", err)
		}
	}
	return texts
}

func (o *offers) find(name string) *Tool {
	for _, tool := range o.tools {
		if tool.Name == name {
			return tool
		}
	}
	return nil
}

// Protect runs a plugin's code, and returns a panic as an error.
func Protect(run func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	return run()
}
