//go:build superset

package superset

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

var (
	prefix   = flag.String("prefix", "", "where Superset is, or is to be installed (default: in the user's cache folder)")
	pictures = flag.String("pictures", "", "a folder in which chromium saves the chart, before and after the insert")
)

// packages has upper bounds for the libraries whose later releases break this Superset.
var packages = []string{"superset=4.1.2", "psycopg2", "gunicorn>=25.1", "marshmallow<4", "setuptools<81", "flask-limiter<3.13", "sqlparse<0.5.4", "wtforms<3"}

const config = `
SECRET_KEY = "only for a test on loopback"
WTF_CSRF_ENABLED = TALISMAN_ENABLED = RATELIMIT_ENABLED = False
`

// A superset is a running one, with its administrator logged in.
type superset struct {
	url    *url.URL
	client *http.Client
}

// install leaves Superset under prefix, and returns a home folder with its own database made, which takes a while.
func install(t *testing.T) (home string) {
	if *prefix == "" {
		cache, err := os.UserCacheDir()
		must(t, err)
		*prefix = filepath.Join(cache, "streamsql", "superset")
	}
	home = filepath.Join(*prefix, "home")
	if exists(home) {
		return home
	}
	if !exists(filepath.Join(*prefix, "bin", "superset")) {
		run(t, exec.Command("micromamba", append([]string{"create", "-qy", "-p", *prefix, "--override-channels", "-c", "conda-forge"}, packages...)...))
	}
	draft, err := os.MkdirTemp(*prefix, "draft")
	must(t, err)
	run(t, command(t, draft, "superset", "db", "upgrade"))
	run(t, command(t, draft, "superset", "fab", "create-admin", "--username=admin", "--password=admin", "--firstname=A", "--lastname=A", "--email=admin@localhost"))
	run(t, command(t, draft, "superset", "init"))
	must(t, os.Rename(draft, home))
	return home
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// command prepares one of Superset's programs to work in home.
func command(t *testing.T, home, program string, args ...string) *exec.Cmd {
	path := filepath.Join(home, "config.py")
	must(t, os.WriteFile(path, []byte(config), 0o600))
	cmd := exec.Command(filepath.Join(*prefix, "bin", program), args...)
	cmd.Env = append(os.Environ(), "FLASK_APP=superset", "SUPERSET_HOME="+home, "SUPERSET_CONFIG_PATH="+path)
	return cmd
}

func run(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
}

func startSuperset(t *testing.T) *superset {
	home := t.TempDir()
	must(t, os.CopyFS(home, os.DirFS(install(t))))

	// The server inherits a socket that listens already, so the first request waits for it to start.
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	socket, err := listener.File()
	must(t, err)
	var log bytes.Buffer
	server := command(t, home, "gunicorn", "--bind=fd://3", "--threads=8", "--timeout=0", "--no-control-socket", "superset.app:create_app()")
	server.ExtraFiles, server.Stderr = []*os.File{socket}, &log
	must(t, server.Start())
	t.Cleanup(func() {
		must(t, server.Process.Signal(os.Interrupt))
		if err := server.Wait(); t.Failed() {
			t.Logf("Superset ended with %v:\n%s", err, &log)
		}
	})
	must(t, socket.Close())
	must(t, listener.Close())

	jar, err := cookiejar.New(nil)
	must(t, err)
	s := &superset{&url.URL{Scheme: "http", Host: listener.Addr().String()}, &http.Client{Jar: jar, Timeout: 5 * time.Minute}}
	response, err := s.client.PostForm(s.url.String()+"/login/", url.Values{"username": {"admin"}, "password": {"admin"}})
	must(t, err)
	must(t, response.Body.Close())
	return s
}

type object = map[string]any

// try calls the REST API: with POST if there is a body, or else GET.
func (s *superset) try(path string, body object, answer any) error {
	method, content := http.MethodGet, new(bytes.Buffer)
	if body != nil {
		method = http.MethodPost
		if err := json.NewEncoder(content).Encode(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequest(method, s.url.String()+"/api/v1/"+path, content)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		reason, _ := io.ReadAll(response.Body)
		return fmt.Errorf("%s: %s: %s", path, response.Status, reason)
	}
	decoder := json.NewDecoder(response.Body)
	decoder.UseNumber()
	return decoder.Decode(answer)
}

func call[Answer any](t *testing.T, s *superset, path string, body object) (answer Answer) {
	t.Helper()
	must(t, s.try(path, body, &answer))
	return answer
}

// photograph saves a page as it is drawn, if pictures are wanted. The browser gets the login from a proxy.
func (s *superset) photograph(t *testing.T, page, name string) {
	if *pictures == "" {
		return
	}
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(s.url)
		r.Out.Header.Del("Cookie")
		for _, cookie := range s.client.Jar.Cookies(s.url) {
			r.Out.AddCookie(cookie)
		}
	}})
	defer proxy.Close()
	args := []string{"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(), "--window-size=1200,700",
		"--virtual-time-budget=20000", "--screenshot=" + filepath.Join(*pictures, name+".png")}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it does not start as root otherwise
	}
	run(t, exec.Command("chromium", append(args, proxy.URL+page)...))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
