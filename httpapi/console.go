package httpapi

import (
	"net/http"
	"time"

	"github.com/streamsql/streamsql/console"
)

// routeConsole serves its files to anybody, so that a link opens it. They hold no data: the page logs in to ask for that.
func (s *Server) routeConsole() {
	serve := func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(patience)) // the write meets any error too
		console.Serve(w, r)
	}
	s.routes.HandleFunc("GET /{$}", serve)
	s.routes.HandleFunc("GET "+console.Folder, serve)
}
