package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/big"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hamba/avro/v2"
)

// A mockRegistry is as much of a schema registry as the connector uses. A schema's ID is its place, from 1.
type mockRegistry struct {
	option  string
	mu      sync.Mutex
	schemas []string
}

func startRegistry(t *testing.T, schemas ...string) *mockRegistry {
	r, mux := &mockRegistry{schemas: schemas}, http.NewServeMux()
	mux.HandleFunc("GET /schemas/ids/{id}", func(w http.ResponseWriter, request *http.Request) {
		id, _ := strconv.Atoi(request.PathValue("id"))
		if schema := r.schema(id); schema != "" {
			_ = json.NewEncoder(w).Encode(map[string]string{"schema": schema})
		} else {
			http.Error(w, `{"error_code": 40403}`, http.StatusNotFound)
		}
	})
	mux.HandleFunc("POST /subjects/{subject}/versions", func(w http.ResponseWriter, request *http.Request) {
		var posted struct{ Schema string }
		_ = json.NewDecoder(request.Body).Decode(&posted)
		r.mu.Lock()
		defer r.mu.Unlock()
		if !slices.Contains(r.schemas, posted.Schema) {
			r.schemas = append(r.schemas, posted.Schema)
		}
		_ = json.NewEncoder(w).Encode(map[string]int{"id": slices.Index(r.schemas, posted.Schema) + 1})
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	r.option = "format = 'avro', registry_url = '" + server.URL + "'"
	return r
}

func (r *mockRegistry) schema(id int) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if id < 1 || id > len(r.schemas) {
		return ""
	}
	return r.schemas[id-1]
}

// TestKafkaFormatsCarryATable sends every change of a table to a topic, and reads that into another table.
func TestKafkaFormatsCarryATable(t *testing.T) {
	t.Parallel()
	const columns = ` (id int PRIMARY KEY, t text, b bool, f real, g float8, n numeric, y bytea, d date, c time, ts timestamp, tz timestamptz, a int[], j jsonb)`
	b, u, registry := startBroker(t), newUser(t), startRegistry(t)
	u.run("CREATE TABLE original" + columns)
	formats := map[string]string{"json": "format = 'json'", "csv": "format = 'csv', delimiter = ';'", "debezium": "format = 'debezium-json'", "avro": registry.option}
	for name, format := range formats {
		b.createTopic(name, 2)
		u.run("CREATE SINK to_" + name + b.with(name, format, "key = 'id'") + "AS SELECT * FROM original")
		u.run("CREATE TABLE from_" + name + columns + b.with(name, format))
	}
	for _, change := range []string{
		`INSERT INTO original VALUES (1, E'a;"b"\nc', true, 0.1, 'NaN', 1.50, '\x00ff', '1969-12-31', '23:59:59.5', '0044-03-15 BC', 'infinity', '{1,NULL}', '{"k": [1]}'),
			(2, '', false, -1e30, '-Infinity', -1e40, '', '-infinity', '00:00', '2024-01-01 12:00:00.000001', '2024-01-01 12:00+02', '{}', '"s"')`,
		"INSERT INTO original (id) SELECT generate_series(3, 9000)",
		"UPDATE original SET id = id + 1 WHERE id > 10",
		"DELETE FROM original WHERE id % 3 = 0",
	} {
		u.run(change)
		want := u.run("FLUSH; SELECT * FROM original ORDER BY id")
		for name := range formats {
			if got := u.run("FLUSH; SELECT * FROM from_" + name + " ORDER BY id"); got != want {
				t.Fatalf("%s, after %s:\n got %.400s\nwant %.400s", name, change, got, want)
			}
		}
	}
	for _, message := range b.consume("avro") { // the library, too, can read what the sink writes
		if _, value, _ := strings.Cut(message, " => "); value != "" {
			var row map[string]any
			must(t, avro.Unmarshal(avro.MustParse(registry.schema(int(value[4]))), []byte(value[5:]), &row))
			break
		}
	}
}

func TestKafkaAvroFromAnotherWriter(t *testing.T) {
	t.Parallel()
	schemas := []string{
		`{"type": "record", "name": "V1", "fields": [{"name": "ID", "type": "long"}, {"name": "unused", "type": "double"}]}`,
		`{"type": "record", "name": "V2", "fields": [
			{"name": "price", "type": {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}},
			{"name": "id", "type": "int"},
			{"name": "ts", "type": {"type": "long", "logicalType": "timestamp-millis"}},
			{"name": "side", "type": {"type": "enum", "name": "Side", "symbols": ["buy", "sell"]}},
			{"name": "tags", "type": {"type": "array", "items": "string"}},
			{"name": "more", "type": {"type": "map", "values": ["null", "long"]}}]}`,
	}
	encode := func(id byte, value map[string]any) string {
		encoded, err := avro.Marshal(avro.MustParse(schemas[id-1]), value)
		must(t, err)
		return string(append([]byte{0, 0, 0, 0, id}, encoded...))
	}
	second := encode(2, map[string]any{
		"price": big.NewRat(-25, 2), "id": 2, "ts": time.UnixMilli(1500), "side": "sell", "tags": []string{"a", `"`}, "more": map[string]any{"k": nil},
	})
	b, u := startBroker(t), newUser(t)
	b.createTopic("in", 1)
	b.produce("in", 0, encode(1, map[string]any{"ID": int64(1), "unused": 0.5}), second, second[:len(second)-2], "\x00\x00\x00\x00\x09", "{}")
	u.run("CREATE STREAM s (id int, price numeric, ts timestamptz, side text, tags text[], more jsonb)" +
		b.with("in", startRegistry(t, strings.Replace(schemas[0], `"double"`, `"double", "default": null`, 1), schemas[1]).option, "on_error = 'skip'"))
	u.expect("SELECT * FROM s", `1     ; 2 -12.50 1970-01-01 00:00:01.5+00 sell {a,"\""} {"k": null}`)
	u.expect("SELECT error FROM streamsql.rejected_rows", "the Avro record does not fit its schema; the registry has no schema with the ID 9; "+
		"the message does not start with a zero byte and the ID of a schema")
}

func TestKafkaDebeziumWithSchema(t *testing.T) {
	t.Parallel()
	const event = `{"schema": {"type": "struct", "fields": [{"field": "after", "type": "struct", "fields": [
		{"field": "day", "type": "int32", "name": "io.debezium.time.Date"},
		{"field": "ts", "type": "int64", "name": "io.debezium.time.MicroTimestamp"},
		{"field": "price", "type": "bytes", "name": "org.apache.kafka.connect.data.Decimal", "parameters": {"scale": "2"}}]}]},
		"payload": {"before": %s, "after": %s, "op": %q, "source": {"op": "x"}}}`
	b, u := startBroker(t), newUser(t)
	b.createTopic("in", 1)
	b.produce("in", 0,
		fmt.Sprintf(event, "null", `{"id": 1, "day": 1, "ts": 1000001, "price": "BNI="}`, "r"),
		fmt.Sprintf(event, "null", `{"id": 2, "day": 2}`, "c"),
		fmt.Sprintf(event, `{"id": 2, "day": null}`, "null", "d"), `{"id": 2} => `)
	u.fails("CREATE STREAM s (id int)"+b.with("in", "format = 'debezium-json'"), "42P17")
	u.run("CREATE TABLE t (id int PRIMARY KEY, day date NOT NULL, ts timestamp, price numeric)" + b.with("in", "format = 'debezium-json'"))
	u.expect("SELECT * FROM t", "1 1970-01-02 1970-01-01 00:00:01.000001 12.34")
}

func TestKafkaEpochTimes(t *testing.T) {
	t.Parallel()
	b, u := startBroker(t), newUser(t)
	b.createTopic("in", 1)
	b.produce("in", 0, `{"ts": 1709294400250}`, `{"ts": "1709294401000"}`)
	u.run("CREATE STREAM s (ts timestamp)" + b.with("in"))
	u.run("CREATE STREAM micros (ts timestamp)" + b.with("in", "epoch_unit = 'microseconds'"))
	u.expect("TABLE s", "2024-03-01 12:00:00.25; 2024-03-01 12:00:01")
	u.expect("SELECT max(ts) FROM micros", "1970-01-20 18:48:14.401")
}

func TestKafkaDebeziumStandIns(t *testing.T) {
	t.Parallel()
	const event = `{"schema": {"type": "struct", "fields": [{"field": "after", "type": "struct", "fields": [
		{"field": "ts", "type": "int64", "name": "io.debezium.time.MicroTimestamp"},
		{"field": "took", "type": "int64", "name": "io.debezium.time.MicroDuration"},
		{"field": "days", "type": "array", "items": {"type": "int32", "name": "io.debezium.time.Date"}},
		{"field": "doc", "type": "string", "name": "io.debezium.data.Json"},
		{"field": "undeclared", "type": "string", "name": "io.debezium.data.Json"},
		{"field": "raw", "type": "bytes"}]}]}, "payload": {%q: %s, "op": %q}}`
	placeholder := []byte("__debezium_unavailable_value")
	b, u := startBroker(t), newUser(t)
	b.createTopic("in", 1)
	b.produce("in", 0,
		fmt.Sprintf(event, "after", `{"id": 1, "ts": -9223372036832400000, "took": 1500000, "days": [1, null], "raw": "AQ=="}`, "c"),
		fmt.Sprintf(event, "after", `{"id": 2, "doc": "{}"}`, "c"),
		fmt.Sprintf(event, "before", `{"id": 2, "doc": ""}`, "d"),
		fmt.Sprintf(event, "after", fmt.Sprintf(`{"id": 3, "ts": 9223372036825200000, "undeclared": %q}`, placeholder), "u"),
		fmt.Sprintf(event, "after", fmt.Sprintf(`{"id": 1, "raw": %q}`, base64.StdEncoding.EncodeToString(placeholder)), "u"),
		fmt.Sprintf(event, "after", fmt.Sprintf(`{"id": 1, "ns": %s}`, strings.ReplaceAll(fmt.Sprintf("%d", placeholder), " ", ",")), "u"),
		fmt.Sprintf(event, "before", `{"id": null, "doc": "{}"}`, "d"))
	u.run("CREATE TABLE t (id int PRIMARY KEY, ts timestamp, took interval, days date[], raw bytea, doc jsonb, ns int[])" +
		b.with("in", "format = 'debezium-json'", "on_error = 'skip'"))
	u.expect("SELECT concat_ws(' ', id, ts, took, days, raw) FROM t ORDER BY id", `1 -infinity 00:00:01.5 {1970-01-02,NULL} \x01; 3 infinity`)
	u.expect("SELECT error FROM streamsql.rejected_rows", `the change event leaves out the large value of "raw"; `+
		`the change event leaves out the large value of "ns"; the deletion does not have the primary key`)
}
