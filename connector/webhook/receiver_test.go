package webhook

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/connector/option"
)

func TestOddRepliesAreToldByTheirStatus(t *testing.T) {
	for reply, want := range map[string]string{
		"307 Moved\r\nLocation: /hidden%zz\r\nContent-Length: 0": "answered 307 Temporary Redirect",
		"101 Switching\r\nConnection: Upgrade\r\nUpgrade: other": "answered 101 Switching Protocols",
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if user, password, _ := request.BasicAuth(); user != "ada" || password != "p@ss" {
				t.Errorf("the request is from %q with %q", user, password)
			}
			socket, _, err := http.NewResponseController(w).Hijack()
			if err == nil {
				t.Cleanup(func() { _ = socket.Close() })
				_, err = socket.Write([]byte("HTTP/1.1 " + reply + "\r\n\r\n"))
			}
			if err != nil {
				t.Error(err)
			}
		}))
		t.Cleanup(server.Close)
		r := newReceiver()
		if err := r.setURL(option.Option{Value: "http://ada:p%40ss@" + server.Listener.Addr().String()}); err != nil {
			t.Fatal(err)
		}
		if err := r.post(t.Context(), "id", nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf(" got: %v\nwant: %s", err, want)
		}
	}
}
