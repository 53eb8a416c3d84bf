package httpapi

import (
	"cmp"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/endpoint"
	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/sqlerr"
)

var errCrossOrigin = sqlerr.New(pgerrcode.InvalidAuthorizationSpecification, "requests from a page on another origin are refused")

// checkOrigin refuses what a browser sends for another origin's page, which may come with a password that it remembers.
// That goes for GET too, so the library, which would let that pass, is asked about a POST.
func checkOrigin(r *http.Request) error {
	if new(http.CrossOriginProtection).Check(&http.Request{Method: http.MethodPost, Host: r.Host, Header: r.Header}) != nil {
		return errCrossOrigin
	}
	return nil
}

// checkReach takes a request for a foreign name to be from another host, even on loopback. It is from a proxy, or
// from a page whose own name has been pointed at this machine, so that its browser sees no other origin.
func (s *Server) checkReach(x *exchange) error {
	remote := !endpoint.IsLoopback(x.RemoteAddr())
	if !remote && isLoopbackName(x.request.Host) {
		return nil
	}
	switch refusal := s.config.AdmitRemote(s.engine.NeedsPassword(), x.request.TLS != nil); {
	case refusal == nil:
		return nil
	case remote:
		return refusal
	default:
		return refusal.WithDetail("The request is for %q, and not for localhost or a loopback address.", x.request.Host)
	}
}

func isLoopbackName(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, _ := netip.ParseAddr(name)
	return address.IsLoopback() || strings.EqualFold(name, "localhost")
}

func (s *Server) logIn(r *http.Request) (*session.Session, error) {
	user, password, given := r.BasicAuth()
	if !given && s.engine.NeedsPassword() {
		return nil, sqlerr.New(pgerrcode.InvalidPassword, "a user and password are required").WithHint("Use HTTP Basic authentication.")
	}
	opened, err := s.engine.Authenticate(cmp.Or(user, catalog.FounderName), password, map[string]string{"application_name": "http"})
	if err != nil {
		s.engine.NoteFailedLogin(user, r.RemoteAddr, sqlerr.From(err))
	}
	return opened, err
}
