// Package web serves what a browser is shown: the page behind the one-time link
// for choosing a password.
package web

import (
	"embed"
	"net/http"

	"github.com/go-chi/chi/v5"
)

// SetupPath is the page's address. The link's token goes in the fragment, which
// reaches no server's log.
const SetupPath = "/setup/"

//go:embed setup
var files embed.FS

// Mount adds the pages to a router.
func Mount(router chi.Router) {
	server := http.FileServerFS(files)
	router.Get(SetupPath+"*", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'; form-action 'none'; frame-ancestors 'none'; base-uri 'none'")
		w.Header().Set("Referrer-Policy", "same-origin")
		server.ServeHTTP(w, r)
	})
}
