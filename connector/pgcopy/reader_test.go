package pgcopy_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/streamsql/streamsql/connector/pgcopy"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

var columns = []vector.Column{{Name: "a", Type: vector.Int4.Type()}, {Name: "b", Type: vector.Text.Type()}}

// run takes options as "name=value name=value", and returns the rows as "a|b;", or the error.
func run(list string, input io.Reader) string {
	parsed, err := pgcopy.ParseOptions(optionsOf(list))
	reader := pgcopy.NewReader(input, parsed, "t", columns, datetime.UTC)
	var rows strings.Builder
	for err == nil {
		var b *vector.Batch
		b, err = reader.Next()
		for row := 0; err == nil && row < b.Len; row++ {
			rows.WriteString(form.Format(b.Columns[0], row, nil) + "|" + form.Format(b.Columns[1], row, nil) + ";")
		}
	}
	if errors.Is(err, io.EOF) {
		return rows.String()
	}
	e := sqlerr.From(err)
	return strings.TrimSuffix(e.Code+" "+e.Message+" @ "+e.Where, " @ ")
}

// The answers are PostgreSQL 18's, except under "more lenient" and "not built".
func TestCopy(t *testing.T) {
	const binary = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	const csv, match = "format=csv", "format=csv header=match"
	for _, c := range []struct{ options, data, want string }{
		{"", "", ""},
		{"", "1\t\n\\N\t\\N\n3\t\"x", `1|;null|null;3|"x;`},
		{"", "1\t\\101\\x4g\\xg\\q\\v\\\\N\\\t\\\n\r\n", "1|A\x04gxgq\v\\N\t\n;"},
		{"", "1\ta\\", "1|a;"},
		{"", "1\ta\n\\.\nzz", "1|a;"},
		{"delimiter=| null= header=true", "x\n1|\n", "1|null;"},
		{"", "1\n", `22P04 missing data for column "b" @ COPY t, line 1: "1"`},
		{"", "\n", `22P02 invalid input syntax for type integer: "" @ COPY t, line 1, column a: ""`},
		{"", "1\ta\tb\n", "22P04 extra data after last expected column @ COPY t, line 1: \"1\ta\tb\""},
		{"", "1\ta\\\nb\nx\tb\n", `22P02 invalid input syntax for type integer: "x" @ COPY t, line 2, column a: "x"`},
		{"", "1\ta\n2\tb\rc\n", "22P04 literal carriage return found in data @ COPY t, line 2"},
		{"", "1\ta\\.\n", "22P04 end-of-copy marker is not alone on its line @ COPY t, line 1"},
		{"", "1\ta\n\\.x\n", "22P04 end-of-copy marker is not alone on its line @ COPY t, line 2"},
		{"", "1\ta\n2\t\xff\n", `22021 invalid byte sequence for encoding "UTF8": 0xff @ COPY t, line 2`},

		{csv, "1,\"\"\r\n,\r\n3,a\"b,\"c ", "1|;null|null;3|ab,c ;"},
		{csv + ` escape=\`, `1,"a\"\\\b""c"\` + "\n", `1|a"\\bc\;`},
		{csv + " quote=' null=x", "x,'x'''\n", "null|x';"},
		{match, "a,\"b\"\n1,a\n", "1|a;"},
		{csv, "1,a\n2,\"a\nb\"\nx,\"c\nd\"\n", `22P02 invalid input syntax for type integer: "x" @ COPY t, line 5, column a: "x"`},
		{csv, "1,\"a\n", "22P04 unterminated CSV quoted field @ COPY t, line 1: \"1,\"a\n\""},
		{csv, "1,a\n2,b\rc\n", "22P04 unquoted carriage return found in data @ COPY t, line 2"},
		{match, "", `22P04 wrong number of fields in header line: got 1, expected 2 @ COPY t, line 1: ""`},
		{match, "a,B\n", `22P04 column name mismatch in header line field 2: got "B", expected "b" @ COPY t, line 1: "a,B"`},
		{match, "a,\n", `22P04 column name mismatch in header line field 2: got null value (""), expected "b" @ COPY t, line 1: "a,"`},

		{"format=binary", binary + "\x00\x02\x00\x00\x00\x04\x00\x00\x00\x07\x00\x00\x00\x01a\x00\x02\xff\xff\xff\xff\x00\x00\x00\x00\xff\xff", "7|a;null|;"},
		{"format=binary", binary, ""},
		{"format=binary", "1\ta\n", "22P04 COPY file signature not recognized"},
		{"format=binary", binary + "\x00\x01", "22P04 row field count is 1, expected 2 @ COPY t, line 1"},
		{"format=binary", binary + "\x00\x02\x00\x00\x00\x04\x00", "22P04 unexpected EOF in COPY data @ COPY t, line 1, column a"},
		{"format=binary", binary + "\x00\x02\xff\x00\x00\x00", "22P04 invalid field size @ COPY t, line 1, column a"},
		{"format=binary", binary + "\x00\x02\x00\x00\x00\x05\x00\x00\x00\x00\x00", "22P03 incorrect binary data format @ COPY t, line 1, column a"},
		{"format=binary", binary + "\xff\xffx", "22P04 received copy data after EOF marker @ COPY t, line 1"},
		{"format=binary null=x", "", "42601 cannot specify NULL in BINARY mode"},

		{"format=x", "", `22023 COPY format "x" not recognized`},
		{"foo=1", "", `42601 option "foo" not recognized`},
		{"header=2", "", `42601 header requires a Boolean value or "match"`},
		{"delimiter=ab", "", "0A000 COPY delimiter must be a single one-byte character"},
		{"delimiter=a", "", `22023 COPY delimiter cannot be "a"`},
		{"quote=a", "", "0A000 COPY QUOTE requires CSV mode"},
		{csv + " quote=,", "", "22023 COPY delimiter and quote must be different"},
		{csv + " null=,", "", "22023 COPY delimiter character must not appear in the NULL specification"},

		// More lenient.
		{csv, "\xef\xbb\xbf1,a\n2,b\r\n\\.\n", "1|a;2|b;"},
		// Not built.
		{"default=x", "", `0A000 COPY option "default" is not supported`},
	} {
		if got := run(c.options, iotest.OneByteReader(strings.NewReader(c.data))); got != c.want {
			t.Errorf("%q with %q:\n got %q\nwant %q", c.data, c.options, got, c.want)
		}
	}
}

func TestCopyAcrossChunks(t *testing.T) {
	const rows = 30000
	long := strings.Repeat("x", 400_000)
	for _, c := range []struct{ options, record, value, lastLine string }{
		{"header=on", "1\t\\\\\\\na\\\\\n", "\\\na\\", "30002"},
		{"header=on format=csv", "1,\"\"\"\na,\"\n", "\"\na,", "60002"},
		{`header=on format=csv escape=\`, "1,\"\\\"\na\\\\\"\n", "\"\na\\", "60002"},
	} {
		data := long + "\n" + strings.Repeat(c.record, rows)
		if got := run(c.options, strings.NewReader(data)); got != strings.Repeat("1|"+c.value+";", rows) {
			t.Errorf("%s: got %.200q", c.options, got)
		}
		want := "line " + c.lastLine + `, column a: "` + long[:100] + `..."`
		if got := run(c.options, strings.NewReader(data+long)); !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %q", c.options, got[max(0, len(got)-200):])
		}
	}
}

func TestBrokenInputIsNotTheEnd(t *testing.T) {
	for _, data := range []string{"1\ta\n", "1\ta\n\\.\n" + strings.Repeat("\n", 1<<20)} {
		input := io.MultiReader(strings.NewReader(data), iotest.ErrReader(io.ErrUnexpectedEOF))
		if got := run("", input); got != "XX000 unexpected EOF" {
			t.Errorf("got %q", got)
		}
	}
}
