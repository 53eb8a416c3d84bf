package connector_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/connector"
	"github.com/streamsql/streamsql/connector/jsonl"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

func TestJSONAsUsersSaveIt(t *testing.T) {
	const clean, first = "1|a|;2|b|;", `{"id":1,"name":"a"}` + "\n"
	for _, c := range []struct{ content, want string }{
		{first + `{"id":2,"name":"b"}`, clean},
		{"\xef\xbb\xbf\r\n { \"id\" : 1 ,\t\"name\": \"a\" } \r\n \n{\"name\":\"b\",\"id\":\"2\"}\r\n\r\n", clean},
		{`{"ID":1.00,"x":{"id":[7,{"}":"\""}]},"Name":"z","NAME":"z","name":"a"}` + "\n" + `{"\u0069d":2,"name":"b","NAME":"z","note":[]}`, clean},
		{`{"id":null}` + "\n" + `{"note":1}` + "\n" + `{"id":-0,"name":""}`, "null|null|;null|null|;0||;"},
		{`{"name":"\"\\\/\u00e9\ud83d\ude00é"}` + "\n" + `{"name":1.50}` + "\n" + `{"name":{"a": true}}`, `null|"\/é😀é|;null|1.50|;null|{"a": true}|;`},
		{"", ""},

		{first + `{"id":"x"}` + "\n{", `22P02 invalid input syntax for type bigint: "x" file "f", line 2, column id`},
		{first + `{"id":1.5}`, `22P02..."1.5"...line 2, column id`},
		{first + `{"id":01}`, `22P02...line 2, column id Token "01" is invalid...`},
		{first + `{"id":2,"note":"a` + "\n" + `b"}`, "22P02...line 2, column note..."},
		{first + `{"id":2,"x":[1,]}`, `22P02...line 2 Expected JSON value, but found "]"...`},
		{first + `{"id":2,"x":[` + "\n1]}", "22P02...line 2...ended unexpectedly..."},
		{first + `{"id":2}{"id":3}`, "22P02...line 2 Expected end of input..."},
		{first + `{"name":"\u0000"}`, "22P05...line 2, column name..."},
		{first + "{\"id\":2,\"x\":\"caf\xe9\"}", "22021...line 2...iconv"},
		{first + `{"Note":1,"NOTE":2}`, `42702 column "note" is ambiguous...line 2...`},
		{first + `{"id":1,"id":2}`, "42702..."},
		{first + `{"key":1}`, `22P04 no field of the record matches a column...line 2...("key")...(id, name, note)...`},
		{first + `{}`, "22P04 no field..."},
		{first + "{\n  \"id\": 1\n}\n", "22P02...line 2...jq -c ..."},
		{"\n[\n" + first + ",]", "22P04 invalid JSON after 1 records..."},
		{"[" + first + "]\n[]", "22P04 the data goes on after its JSON array..."},
		{"id,name\n", "22P04 the line is not a JSON object...id,name"},
	} {
		source := must(open(connector.Files{Dir: writeFiles(t, map[string]string{"f": c.content})}, "path=f format=json", items, 0, 1))
		for _, morselSize := range []int64{1, 7, 1 << 20} {
			if got := read(source, morselSize); !matches(got, c.want) {
				t.Errorf("%q, by %d:\n got %s\nwant %s", c.content, morselSize, got, c.want)
			}
		}
	}
}

func TestJSONValues(t *testing.T) {
	for _, c := range []struct {
		kind        vector.Kind
		value, want string
	}{
		{vector.Bool, "true", "t|;"},
		{vector.Float8, "-1.5e3", "-1500|;"},
		{vector.Numeric, `"1.50"`, "1.50|;"},
		{vector.TimestampTZ, `"2024-01-01T12:00:00+01:00"`, "2024-01-01 11:00:00+00|;"},
		{vector.JSON, `{"b":1,  "a":"\n"}`, `{"b":1,  "a":"\n"}|;`},
		{vector.JSONB, `{"b":1,  "a":"\n"}`, `{"a": "\n", "b": 1}|;`},
		{vector.JSONB, `"a"`, `"a"|;`},
		{vector.JSONB, "null", "null|;"},
		{vector.Int4.Array(), `[1, null, "2", 3.0]`, "{1,NULL,2,3}|;"},
		{vector.Int4.Array(), `"{1,2}"`, "{1,2}|;"},
		{vector.Text.Array(), `["a\"", 1, ""]`, `{"a\"",1,""}|;`},
		{vector.Text.Array(), "[]", "{}|;"},
		{vector.JSONB.Array(), `[[1],"a"]`, `{[1],"\"a\""}|;`},
		{vector.Int4.Array(), "[[1]]", "0A000...column v"},
		{vector.Int4.Array(), "1", "22P02 expected JSON array...column v"},
		{vector.Int2, "40000", "22003...column v"},
	} {
		dir := writeFiles(t, map[string]string{"f": `{"v":` + c.value + "}"})
		source := must(open(connector.Files{Dir: dir}, "path=f format=json", []vector.Column{{Name: "v", Type: c.kind.Type()}}, 0))
		if got := read(source, 100); !matches(got, c.want) {
			t.Errorf("%s as %s:\n got %s\nwant %s", c.value, c.kind, got, c.want)
		}
	}
}

// One decoder sees every line, so that it expects keys, and meets more of them than it remembers.
func TestDamagedJSONAgreesWithEncodingJSON(t *testing.T) {
	const damage = "{}[]\",:\\ \t\x1f!#019.e-x"
	random, decoder := rand.New(rand.NewPCG(1, 1)), jsonl.NewDecoder(items, []int{1}, datetime.UTC)
	for i := range 30_000 {
		fields := []string{`"id":120`, `"name": "some text, é and \"more\""`, `"note":[1.5,{"a":null}]`, fmt.Sprintf(`"a rather long key %d":true`, i/4)}
		if random.IntN(4) == 0 {
			random.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
		}
		line := []rune("{" + strings.Join(fields, ",") + "}")
		line[random.IntN(len(line))] = rune(damage[random.IntN(len(damage))])
		var want struct{ Name *string }
		err := json.Unmarshal([]byte(string(line)), &want)
		b, fault := decoder.Decode([]byte(string(line)))
		if (fault == nil) != (err == nil) {
			t.Fatalf("%s: got %+v, want %v", string(line), fault, err)
		}
		if err == nil && (b.Columns[0].IsNull(0) != (want.Name == nil) || want.Name != nil && string(b.Columns[0].Bytes(0)) != *want.Name) {
			t.Fatalf("%s: got %q", string(line), b.Columns[0].Bytes(0))
		}
	}
}

func TestJSONAllocatesNothing(t *testing.T) {
	columns := append([]vector.Column{{Name: "tags", Type: vector.Text.Array().Type()}}, items...)
	data := []byte(strings.Repeat(`{"id":1,"name":"a\n","x":{"y":[1.5]}}`+"\n"+`{"tags":["a"],"ID":-2}`+"\n", 100))
	decoder := jsonl.NewDecoder(columns, []int{0, 1, 2}, datetime.UTC)
	allocations := testing.AllocsPerRun(5, func() {
		if _, fault := decoder.Decode(data); fault != nil {
			t.Fatal(fault.Err)
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

// A decoder that has seen the same keys again and again takes a shorter way, which must make no difference.
func TestJSONIsReadAlikeAfterRecordsOfItsShape(t *testing.T) {
	const damage = "{}[]\",:\\ \t\n\x1f019.e-xN"
	values := []string{`120`, `0`, `-3`, `3.0`, `null`, `""`, `"7"`, `"a\"\u00e9"`, `[1,{"a":null}]`, `"` + strings.Repeat("long ", 15) + `"`}
	shapes := []string{`{"id":%s,"name":%s,"note":%s}`, `{ "NAME": %s, "a key of over sixteen bytes": %s, "id": %s }`, `{"Name":%s,"name":%s,"x":%s}`}
	random := rand.New(rand.NewPCG(1, 1))
	value := func() string { return values[random.IntN(len(values))] }
	lastRow := func(before string, line []byte) string {
		b, fault := jsonl.NewDecoder(items, []int{0, 1}, datetime.UTC).Decode(append([]byte(before), line...))
		if fault != nil {
			return fmt.Sprint(fault.Err, fault.Column, fault.Start-len(before))
		}
		ids, names, row := b.Columns[0], b.Columns[1], b.Len-1
		return fmt.Sprint(b.Len-strings.Count(before, "\n"), ids.IsNull(row), ids.Words[row], names.IsNull(row), string(names.Bytes(row)))
	}
	for range 10_000 {
		shape := shapes[random.IntN(len(shapes))] + "\n"
		line := fmt.Appendf(nil, shape, value(), value(), value())
		if random.IntN(2) == 0 {
			line[random.IntN(len(line))] = damage[random.IntN(len(damage))]
		}
		if got, want := lastRow(strings.Repeat(fmt.Sprintf(shape, "1", "2", "3"), 3), line), lastRow("", line); got != want {
			t.Fatalf("%s: got %s, want %s", line, got, want)
		}
	}
}
