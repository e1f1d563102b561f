package pluginhost

import (
	"cmp"
	"io/fs"
	"mime"
	"net/http"
	"path"

	"github.com/elowend/elowen/plugins/sdk"
)

// PagePath is where, among its routes, a plugin's page is served.
const PagePath = "/page/"

const pagePolicy = "default-src 'self'; img-src 'self' data: blob:; frame-ancestors 'self'; base-uri 'none'"

func servePage(files fs.FS) sdk.RouteHandler {
	return func(w http.ResponseWriter, r sdk.Request) {
		name := cmp.Or(r.PathValue("*"), "index.html")
		content, err := fs.ReadFile(files, name)
		if err != nil {
			http.NotFound(w, r.Request)
			return
		}
		w.Header().Set("Content-Security-Policy", pagePolicy)
		w.Header().Set("Content-Type", cmp.Or(mime.TypeByExtension(path.Ext(name)), "application/octet-stream"))
		_, _ = w.Write(content) // the client has left
	}
}
