// Package console holds the web console: static files that talk to the HTTP API, and to nothing else.
package console

import (
	"embed"
	"io/fs"
	"net/http"
)

//go:embed static
var embedded embed.FS

// Handler serves the console's files. Its pages are told apart by the URL's fragment, so / is the only document.
func Handler() http.Handler {
	files, _ := fs.Sub(embedded, "static") // fails only for a malformed name
	return http.FileServerFS(files)
}
