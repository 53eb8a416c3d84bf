package jsonb_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgerrcode"
	"pgregory.net/rapid"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector/jsonb"
)

func parse(t testing.TB, text string) jsonb.Value {
	t.Helper()
	v, err := jsonb.Parse(nil, []byte(text))
	if err != nil {
		t.Fatalf("%.80s: %v", text, err)
	}
	return v
}

// These bytes are on users' disks.
func TestStoredForm(t *testing.T) {
	long, longer := strings.Repeat("x", 254), strings.Repeat("x", 65534)
	for text, want := range map[string]string{
		`{"a": [true]}`:             "\x15\x01a\x14\x03\x01\x01\x03\x01\x03\x08",
		`[null, false, 15e-1, {}]`:  "\x14\x00\x03\x00\x021.5\x15\x01\x01\x02\x04\x08\x0a",
		`{"aa": 1, "b": 2, "b": 3}`: "\x15\x01b\x023\x01aa\x021\x01\x03\x05\x08\x0a",
		`["` + long[1:] + `"]`:      "\x14\x01" + long[1:] + "\x01\xff",
		`["` + long + `"]`:          "\x24\x01" + long + "\x01\x00\x00\x01",
		`["` + longer + `"]`:        "\x44\x01" + longer + "\x01\x00\x00\x00\x00\x00\x01\x00",
	} {
		got := parse(t, text)
		if string(got) != want || string(parse(t, string(got.AppendText(nil)))) != want {
			t.Errorf("%.40s is stored as %.40q, want %.40q", text, got, want)
		}
	}
}

// The groups are in PostgreSQL's order, and the values in a group are equal.
func TestOrderAndHash(t *testing.T) {
	groups := strings.Fields(`[] null "" "aa" "b" -1 0|-0.0 1|1.00 2 10|1e1|10.0 1e30|1000000000000000000000000000000.0 false true
		[null] [2]|[2.0] [[]] [{}] [1,1] {} {"aa":2} {"b":1}|{"b":1.0} {"b":1,"aa":1} {"c":1,"aa":1}`)
	for i, left := range groups {
		for j, right := range groups {
			x, y := parse(t, left[strings.LastIndex(left, "|")+1:]), parse(t, strings.Split(right, "|")[0])
			if got := jsonb.Compare(x, y); got != cmp.Compare(i, j) || (x.Hash() == y.Hash()) != (i == j) {
				t.Errorf("%s against %s: order %d, hashes %x and %x", left, right, got, x.Hash(), y.Hash())
			}
		}
	}
}

// The details are PostgreSQL's.
func TestSyntaxErrors(t *testing.T) {
	for text, want := range map[string]string{
		``:               `The input string ended unexpectedly.`,
		`[1,]`:           `Expected JSON value, but found "]".`,
		`[1 2]`:          `Expected "," or "]", but found "2".`,
		`{1`:             `Expected string or "}", but found "1".`,
		`{"a" 1`:         `Expected ":", but found "1".`,
		`{"a":1,}`:       `Expected string, but found "}".`,
		`1 1`:            `Expected end of input, but found "1".`,
		`01`:             `Token "01" is invalid.`,
		`1.e`:            `Token "1.e" is invalid.`,
		`truex`:          `Token "truex" is invalid.`,
		`"a`:             `Token ""a" is invalid.`,
		`"\x"`:           `Escape sequence "\x" is invalid.`,
		`"\u12"`:         `"\u" must be followed by four hexadecimal digits.`,
		"\"\n\"":         `Character with value 0x0a must be escaped.`,
		`"\udc00"`:       `Unicode low surrogate must follow a high surrogate.`,
		`"\ud800\ud800"`: `Unicode high surrogate must not follow a high surrogate.`,
	} {
		if _, err := jsonb.Parse(nil, []byte(text)); err == nil || sqlerr.From(err).Detail != want {
			t.Errorf("%s: got %#v, want %s", text, err, want)
		}
	}
}

func TestDepthLimit(t *testing.T) {
	deepest := strings.Repeat(`{"a":`, jsonb.MaxDepth) + "1" + strings.Repeat("}", jsonb.MaxDepth)
	v, array := parse(t, deepest), parse(t, "[]")
	_, parsing := jsonb.Parse(nil, []byte("["+deepest+"]"))
	_, joining := jsonb.Concat(nil, v, array)
	_, setting := (&jsonb.Edit{Action: jsonb.Set, Path: [][]byte{[]byte("0")}, Value: v}).Apply(nil, array)
	for i, err := range []error{parsing, joining, setting, jsonb.Validate([]byte(strings.Repeat("[", 1e6)))} {
		if err == nil || sqlerr.From(err).Code != pgerrcode.StatementTooComplex {
			t.Errorf("case %d: got %v", i, err)
		}
	}
}

func documents(depth int) *rapid.Generator[string] {
	keys := rapid.SampledFrom([]string{`"a"`, `"\u0061"`, `"b"`, `"0"`, `""`, `"]\"\\"`, `"` + strings.Repeat("é", 70) + `"`})
	scalars := rapid.OneOf(keys, rapid.SampledFrom([]string{"null", "true", "-1.5e+1", " 0\n"}))
	if depth == 0 {
		return scalars
	}
	inner := documents(depth - 1)
	field := rapid.Custom(func(t *rapid.T) string { return keys.Draw(t, "key") + " :" + inner.Draw(t, "value") })
	list := func(of *rapid.Generator[string], format string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(of, 0, 5), func(members []string) string { return fmt.Sprintf(format, strings.Join(members, ", ")) })
	}
	return rapid.OneOf(scalars, list(inner, "[%s]"), list(field, " { %s } "))
}

// Every part that the standard library finds must be found alike in a Text and in a Value.
func TestLookups(t *testing.T) {
	for seed := range 300 {
		text := documents(3).Example(seed)
		checkParts(t, json.RawMessage(text), jsonb.Text(text), parse(t, text))
	}
}

func checkParts(t *testing.T, want json.RawMessage, text jsonb.Text, v jsonb.Value) {
	if string(text.Trim()) != strings.TrimSpace(string(want)) || string(v) != string(parse(t, string(want))) || text.Type() != v.Type() {
		t.Fatalf("found %s and %s, want %s", text, v.AppendText(nil), want)
	}
	var elements []json.RawMessage
	parts := map[string]json.RawMessage{}
	if json.Unmarshal(want, &parts) != nil && json.Unmarshal(want, &elements) == nil {
		for i, element := range elements {
			parts[strconv.Itoa(i)], parts[strconv.Itoa(i-len(elements))] = element, element
		}
	}
	for step, part := range parts {
		checkParts(t, part, jsonb.Step(text, []byte(step)), jsonb.Step(v, []byte(step)))
	}
	if missing := []byte("5"); jsonb.Step(text, missing) != nil || jsonb.Step(v, missing) != nil {
		t.Fatalf("found a part that %s lacks", want)
	}
}

func BenchmarkEvent(b *testing.B) {
	text := []byte(`{"id": 123456, "type": "page_view", "user": {"name": "Ada Lovelace", "plan": "pro"}, "tags": ["a", "b"], "price": 12.50, "url": "https://example.com/a/b?c=d"}`)
	v, key := parse(b, string(text)), []byte("price")
	var out []byte
	for name, run := range map[string]func(){
		"validate":   func() { _ = jsonb.Validate(text) },
		"parse":      func() { out, _ = jsonb.Parse(out[:0], text) },
		"print":      func() { out = v.AppendText(out[:0]) },
		"jsonField":  func() { jsonb.Text(text).Field(key) },
		"jsonbField": func() { v.Field(key) },
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				run()
			}
		})
	}
}
