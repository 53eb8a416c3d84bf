//go:build long

package console_test

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"

	"github.com/streamsql/streamsql/connector"
	"github.com/streamsql/streamsql/endpoint"
	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/httpapi"
)

// patience is how long a test waits for what should come at once.
const patience = 30 * time.Second

var screenshots = flag.String("screenshots", "", "a directory for pictures of each page, wide and narrow")

// A visit is Chromium on the console of a new server.
type visit struct {
	*testing.T
	page  *rod.Page
	url   string
	files string
	// requests counts those that the page has made.
	requests atomic.Int64
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newVisit(t *testing.T, password string) *visit {
	v := &visit{T: t, files: t.TempDir()}
	v.serve(password)
	v.page = startChromium(t).MustPage()
	v.watch()
	v.resize(1280, 800, "light")
	v.page.MustNavigate(v.url)
	return v
}

func (v *visit) serve(password string) {
	e, err := engine.Open(engine.Config{Files: connector.Files{Dir: v.files}})
	must(v, err)
	if password != "" {
		_, err = e.SetFounderPassword(password)
		must(v, err)
	}
	listener, err := endpoint.Listen("127.0.0.1:0")
	must(v, err)
	server, err := httpapi.New(endpoint.Config{}, listener, e)
	must(v, err)
	served := make(chan error)
	go func() { served <- server.Serve(v.Context()) }()
	v.Cleanup(func() {
		must(v, <-served)
		must(v, e.Close())
	})
	v.url = server.URL()
}

func startChromium(t *testing.T) *rod.Browser {
	path, err := exec.LookPath("chromium")
	must(t, err)
	chromium := launcher.New().Bin(path).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("disable-component-update").Set("no-proxy-server").
		Set("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	address, err := chromium.Launch()
	must(t, err)
	browser := rod.New().NoDefaultDevice().ControlURL(address).WithPanic(func(err any) { t.Fatalf("%v\n%s", err, debug.Stack()) }).MustConnect()
	t.Cleanup(func() {
		if browser.Close() != nil {
			chromium.Kill()
		}
		chromium.Cleanup()
	})
	return browser.Timeout(3 * patience)
}

// watch fails the test at a request to anywhere else, an exception, or anything that the security policy refuses.
func (v *visit) watch() {
	ctx, stop := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	watching.Go(v.page.Context(ctx).EachEvent(func(e *proto.NetworkRequestWillBeSent) {
		if v.requests.Add(1); !strings.HasPrefix(e.Request.URL, v.url+"/") {
			v.Errorf("a request left the server: %s", e.Request.URL)
		}
	}, func(e *proto.RuntimeExceptionThrown) {
		v.Errorf("%s %s", e.ExceptionDetails.Text, e.ExceptionDetails.Exception.Description)
	}, func(e *proto.LogEntryAdded) {
		if e.Entry.Level == proto.LogLogEntryLevelError && !strings.HasSuffix(e.Entry.URL, "/v1/script") {
			v.Errorf("%s %s", e.Entry.Text, e.Entry.URL)
		}
	}))
	v.Cleanup(func() {
		stop()
		watching.Wait()
	})
}

// sql runs a statement as another client would.
func (v *visit) sql(statement, password string) {
	v.Helper()
	request, err := http.NewRequest(http.MethodPost, v.url+"/v1/query", strings.NewReader(statement))
	must(v, err)
	request.Header.Set("Content-Type", "application/sql")
	request.SetBasicAuth("streamsql", password)
	reply, err := http.DefaultClient.Do(request)
	must(v, err)
	must(v, reply.Body.Close())
	if reply.StatusCode != http.StatusOK {
		v.Fatalf("%s: %s", statement, reply.Status)
	}
}

// run types over the editor's text, and presses Ctrl-Enter.
func (v *visit) run(sql string) {
	v.page.MustElement(".editor").MustShadowRoot().MustElement(".cm-content").MustFocus()
	v.page.KeyActions().Press(input.ControlLeft).Type(input.KeyA).MustDo()
	v.page.Keyboard.MustType(input.Backspace) // over a selection Chromium would make styled spans, and report that they are refused
	v.page.MustInsertText(sql)
	v.page.KeyActions().Press(input.ControlLeft).Type(input.Enter).MustDo()
}

func (v *visit) click(text string) {
	at := v.page.Timeout(patience).MustElementR("a, button", "/^"+regexp.QuoteMeta(text)+"/").MustWaitVisible().MustShape().OnePointInside()
	v.page.Mouse.MustMoveTo(at.X, at.Y).MustClick(proto.InputMouseButtonLeft)
}

// await waits until a JavaScript expression gives what matches a pattern, and returns that.
func (v *visit) await(expression, pattern string) string {
	v.Helper()
	want := regexp.MustCompile("(?s)" + pattern)
	for began := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		got := strings.Join(strings.Fields(v.page.MustEval("() => String("+expression+")").Str()), " ")
		if want.MatchString(got) {
			return got
		}
		if time.Since(began) > patience {
			v.photograph("failure")
			v.Fatalf("%s\n got: %.2000s\nwant: %s", expression, got, pattern)
		}
	}
}

// see waits until the text of some elements matches a pattern. White space counts as one space.
func (v *visit) see(selector, pattern string) {
	v.Helper()
	v.await(fmt.Sprintf("[...document.querySelectorAll(%q)].map((e) => e.innerText).join(' ')", selector), pattern)
}

func (v *visit) resize(width, height int, scheme string) {
	v.page.MustSetViewport(width, height, 1, false)
	must(v, proto.EmulationSetEmulatedMedia{Features: []*proto.EmulationMediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}.Call(v.page))
}

// look checks that the page fits a narrow screen.
func (v *visit) look(name string) {
	v.Helper()
	v.photograph(name)
	v.resize(390, 1100, "dark")
	v.await("document.documentElement.scrollWidth <= innerWidth", "true")
	v.photograph(name + "-narrow")
	v.resize(1280, 800, "light")
	must(v, v.page.WaitRepaint())
}

func (v *visit) photograph(name string) {
	if *screenshots != "" {
		must(v, v.page.WaitRepaint())
		v.page.MustScreenshot(filepath.Join(*screenshots, name+".png"))
	}
}
