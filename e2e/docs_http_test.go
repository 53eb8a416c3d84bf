package e2e

import (
	"context"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/endpoint"
	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/httpapi"
)

// exampleHTTP is the server's address in the manual.
const exampleHTTP = "http://localhost:7480"

// runCurl runs a command against an engine, and returns what it prints. Of one that follows changes it takes so many bytes.
func runCurl(t *testing.T, e *engine.Engine, command string, size int) string {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip(err)
	}
	listener, err := endpoint.Listen("127.0.0.1:0")
	must(t, err)
	server, err := httpapi.New(endpoint.Config{}, listener, e)
	must(t, err)
	ctx, stop := context.WithCancel(testContext(t))
	served := make(chan error)
	go func() { served <- server.Serve(ctx) }()

	curl := exec.CommandContext(ctx, "sh", "-c", "no_proxy=127.0.0.1 exec "+strings.ReplaceAll(command, exampleHTTP, server.URL()))
	var output io.Reader
	output, err = curl.StdoutPipe()
	must(t, err)
	must(t, curl.Start())
	if strings.Contains(command, "/v1/changes/") {
		output = io.LimitReader(output, int64(size))
	}
	printed, err := io.ReadAll(output)
	stop()
	_ = curl.Wait() // it may have been killed
	must(t, <-served)
	must(t, err)
	return string(printed)
}
