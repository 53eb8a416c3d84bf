// Package console holds the web console: static files, which do everything by SQL through /v1/script.
//
// static/js is served as it is written. static/lib is built from libraries.js by "npm ci && npm run bundle", and is
// committed, so that building the server needs no Node. "npm run check" runs the type checker and the linter.
package console

import (
	"embed"
	"net/http"
	"strings"
)

// Folder is the path of the page's files. The page itself is at the root.
const Folder = "/console/"

//go:embed static
var files embed.FS

var headers = map[string]string{
	// With Trusted Types and no policy, a browser refuses to read any string as markup.
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "same-origin",
	"X-Content-Type-Options":       "nosniff",
	"Cache-Control":                "no-cache",
}

// Serve replies with the page, or with a file in Folder.
func Serve(w http.ResponseWriter, r *http.Request) {
	for name, value := range headers {
		w.Header().Set(name, value)
	}
	switch path := r.URL.Path; {
	case path == "/":
		http.ServeFileFS(w, r, files, "static/index.html")
	case strings.HasSuffix(path, "/"):
		http.NotFound(w, r)
	default:
		http.ServeFileFS(w, r, files, "static/"+strings.TrimPrefix(path, Folder))
	}
}
