package pluginhost

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"

	"github.com/elowend/elowen/plugins/sdk"
)

// Route is a registered route. It has exactly one of the handlers.
type Route struct {
	Plugin string
	Method string
	// Path is relative to the plugin's own prefix.
	Path string

	HTTP    sdk.RouteHandler
	Stream  sdk.StreamHandler
	Socket  sdk.SocketHandler
	Webhook http.HandlerFunc

	matcher *chi.Mux
}

// Routes lists the plugins' routes, also of those that do not run now.
func (r *Registry) Routes() (routes []Route) {
	for _, h := range r.hosts {
		routes = append(routes, h.routes...)
	}
	return routes
}

// HasSocket reports whether a plugin serves a WebSocket at a path under its prefix.
func (r *Registry) HasSocket(plugin, path string) bool {
	return r.Running(plugin) && slices.ContainsFunc(r.Routes(), func(route Route) bool {
		return route.Plugin == plugin && route.Socket != nil && route.matcher.Match(chi.NewRouteContext(), route.Method, path)
	})
}

func (h *host) AddRoute(pattern string, handler sdk.RouteHandler) {
	method, path, _ := strings.Cut(pattern, " ")
	h.addRoute(Route{Method: method, Path: path, HTTP: handler})
}

func (h *host) AddStream(path string, handler sdk.StreamHandler) {
	h.addRoute(Route{Method: http.MethodGet, Path: path, Stream: handler})
}

func (h *host) AddSocket(path string, handler sdk.SocketHandler) {
	h.addRoute(Route{Method: http.MethodGet, Path: path, Socket: handler})
}

func (h *host) AddWebhook(pattern string, handler http.HandlerFunc) {
	method, path, _ := strings.Cut(pattern, " ")
	h.addRoute(Route{Method: method, Path: path, Webhook: handler})
}

func (h *host) addRoute(route Route) {
	route.Plugin, route.matcher = h.manifest.Name, chi.NewRouter()
	// chi panics at a malformed pattern. Here, that sets only this plugin aside.
	err := Protect(func() error {
		route.matcher.Method(route.Method, route.Path, http.NotFoundHandler())
		return nil
	})
	switch {
	case route.HTTP == nil && route.Stream == nil && route.Socket == nil && route.Webhook == nil:
		err = errors.New("it has no handler")
	case slices.ContainsFunc(h.routes, func(other Route) bool {
		return strings.EqualFold(other.Method, route.Method) && other.Path == route.Path && (other.Webhook == nil) == (route.Webhook == nil)
	}):
		err = errors.New("it is added twice")
	}
	if err != nil {
		h.reject("route %q: %w", route.Method+" "+route.Path, err)
		return
	}
	add(h, &h.routes, route)
}
