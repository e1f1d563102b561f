package pluginhost

import "context"

// NamedProviders returns the providers that a running plugin's settings name.
func (r *Registry) NamedProviders(ctx context.Context, plugin string) (names []string, _ error) {
	h := r.runningHost(plugin)
	if h == nil {
		return nil, nil
	}
	var values map[string]any
	err := h.Settings(ctx, &values)
	for _, setting := range h.manifest.Settings {
		if name, ok := values[setting.Name].(string); ok && setting.NamesProvider {
			names = append(names, name)
		}
	}
	return names, err
}
