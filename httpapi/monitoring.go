package httpapi

import (
	"bytes"
	"io"
	"net/http"

	"github.com/prometheus/common/expfmt"
)

func (s *Server) routeMonitoring() {
	s.route("GET /metrics", (*exchange).metrics)
	s.routes.Handle("GET /healthz", probe(func() bool { return true }))
	s.routes.Handle("GET /readyz", probe(s.isReady))
}

// metrics sends those that the user may see.
func (x *exchange) metrics() error {
	families, err := x.session.Metrics(x.ctx)
	var text bytes.Buffer
	for i := 0; err == nil && i < len(families); i++ {
		_, err = expfmt.MetricFamilyToText(&text, families[i])
	}
	if err != nil {
		return err
	}
	x.writer.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	return x.write(text.Bytes())
}

// probe answers yes or no and nothing else, so it asks for no password and takes no session.
func probe(passes func() bool) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if w.Header().Set("Cache-Control", "no-store"); passes() {
			_, _ = io.WriteString(w, "ok\n") // there is nobody left to tell
		} else {
			http.Error(w, "not ready", http.StatusServiceUnavailable)
		}
	}
}

func (s *Server) isReady() bool {
	if !s.open.TryRLock() {
		return false
	}
	defer s.open.RUnlock()
	return s.engine.IsReady()
}

// countError counts that which a client with a session has been told of, if any.
func (s *Server) countError(x *exchange) {
	if x.session != nil && x.told != nil {
		s.engine.NoteError(x.told)
	}
}
