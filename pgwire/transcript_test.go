package pgwire_test

import (
	"encoding/json"
	"flag"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/jackc/pgproto3/v2"
)

var (
	postgres = flag.String("postgres", "", "the address of a PostgreSQL to run testdata/postgres against")
	database = flag.String("database", "pgwire_test", "an empty database there")
)

// The transcripts in testdata/postgres are what PostgreSQL 18 answers, and those in testdata/own
// what only we do. Their commands take conn=NAME; the name is also the application_name.
//
//	send [until=Type] [count=N]  sends a message for each line, and shows the answers, by default
//	                             up to the ReadyForQuery of each Query and Sync; with the argument
//	                             wording, the messages of errors too
//	cancel [wrong-key]           sends a cancel request
func TestTranscripts(t *testing.T) {
	folder := "testdata"
	if *postgres != "" {
		folder = "testdata/postgres"
	}
	datadriven.Walk(t, folder, func(t *testing.T, path string) {
		address := *postgres
		if address == "" {
			address, _ = startServer(t)
		}
		clients := map[string]*client{}
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			name := "test"
			d.MaybeScanArgs(t, "conn", &name)
			if clients[name] == nil {
				clients[name] = dial(t, address)
				clients[name].start(t, name)
			}
			if d.Cmd == "send" {
				return exchange(t, clients[name], d)
			}
			key := clients[name].key
			if d.HasArg("wrong-key") {
				key.SecretKey++
			}
			cancel(t, address, key)
			return ""
		})
	})
}

func exchange(t *testing.T, c *client, d *datadriven.TestData) string {
	last, count := "ReadyForQuery", 0
	c.wording = d.HasArg("wording")
	for line := range strings.Lines(d.Input) {
		message := parseMessage(t, strings.TrimSpace(line))
		c.send(t, message)
		if name := typeName(message); name == "Query" || name == "Sync" {
			count++
		}
	}
	if d.MaybeScanArgs(t, "until", &last) {
		count = 1
	}
	d.MaybeScanArgs(t, "count", &count)
	return c.readUntil(last, count)
}

// parseMessage reads a message's type, and then its fields in JSON. Query and CopyData take plain text.
func parseMessage(t *testing.T, line string) pgproto3.FrontendMessage {
	name, fields, _ := strings.Cut(line, " ")
	switch name {
	case "Query":
		return &pgproto3.Query{String: fields}
	case "CopyData":
		return &pgproto3.CopyData{Data: []byte(strings.ReplaceAll(fields, `\n`, "\n"))}
	}
	for _, message := range []pgproto3.FrontendMessage{
		&pgproto3.Parse{}, &pgproto3.Bind{}, &pgproto3.Describe{ObjectType: 'P'}, &pgproto3.Execute{}, &pgproto3.Close{},
		&pgproto3.Sync{}, &pgproto3.Flush{}, &pgproto3.CopyDone{}, &pgproto3.CopyFail{}, &pgproto3.FunctionCall{},
	} {
		if typeName(message) == name {
			if fields != "" {
				must(t, json.Unmarshal([]byte(fields), message))
			}
			return message
		}
	}
	t.Fatalf("unknown message %q", name)
	return nil
}
