package pluginhost

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/elowend/elowen/plugins/sdk"
)

const (
	pluginNameRunes = "abcdefghijklmnopqrstuvwxyz0123456789-"
	toolNameRunes   = pluginNameRunes + "ABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	maxNameLength   = 64
)

// host is one plugin's [sdk.Host]. What the plugin adds stays here until its
// registration has succeeded.
type host struct {
	services Services
	registry *Registry
	manifest sdk.Manifest
	offers
	errs []error
}

func (h *host) register(plugin sdk.Plugin) error {
	return Protect(func() error {
		h.manifest = plugin.Manifest()
		name := h.manifest.Name
		if !validName(name, pluginNameRunes) {
			return fmt.Errorf("the name %q is not 1 to %d lower-case letters, digits and hyphens", name, maxNameLength)
		}
		if slices.ContainsFunc(h.registry.statuses, func(s Status) bool { return s.Name == name }) {
			return fmt.Errorf("the build has two plugins named %q", name)
		}
		if err := errors.Join(declared(h.manifest.Settings).validate(), declared(h.manifest.AccountSettings).validate()); err != nil {
			return err
		}
		err := plugin.Register(h)
		return errors.Join(append(h.errs, err)...)
	})
}

func (h *host) AddTool(tool sdk.Tool) {
	spec, err := tool.Spec()
	switch {
	case err != nil:
	case !validName(spec.Name, toolNameRunes):
		err = fmt.Errorf("the name is not 1 to %d letters, digits, underscores and hyphens", maxNameLength)
	case h.find(spec.Name) != nil || h.registry.find(spec.Name) != nil:
		err = errors.New("the name is taken")
	case !json.Valid(spec.Schema):
		err = errors.New("its schema is not JSON")
	}
	if err != nil {
		h.errs = append(h.errs, fmt.Errorf("tool %q: %w", spec.Name, err))
		return
	}
	spec.Repeatable = spec.Repeatable || spec.ReadOnly
	h.tools = append(h.tools, &Tool{
		Spec:   spec,
		Plugin: h.manifest.Name,
		Digest: sha256.Sum256(fmt.Appendf(nil, "%q%q%q", spec.Name, spec.Description, spec.Schema)),
		Bind:   func(arguments []byte) (sdk.Invocation, error) { return tool.Bind(arguments) },
	})
}

func (h *host) AddSystemPrompt(text string) {
	h.prompts = append(h.prompts, systemPrompt{h.manifest.Name, text})
}

func (h *host) AddTurnContext(where sdk.Placement, text sdk.TurnContext) {
	h.contexts = append(h.contexts, turnContext{plugin: h.manifest.Name, where: where, text: text})
}

func (h *host) Timezone(ctx context.Context) (string, error) { return h.services.Timezone(ctx) }

func (h *host) Logger() *slog.Logger { return h.services.Logger.With("plugin", h.manifest.Name) }

func validName(name, runes string) bool {
	return name != "" && len(name) <= maxNameLength && strings.Trim(name, runes) == ""
}
