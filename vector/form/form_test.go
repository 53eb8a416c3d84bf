package form_test

import (
	"encoding/hex"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

func modified(k vector.Kind, precision, scale int32) vector.Type {
	return vector.Type{Kind: k, Modified: true, Precision: precision, Scale: scale}
}

// PostgreSQL 18's answers: the text form of what each input parses to, or the SQLSTATE.
var textCases = map[vector.Type]map[string]string{
	vector.Bool.Type(): {
		"t": "t", "TRU": "t", " yes ": "t", "on": "t", "1": "t", "of": "f", "n": "f", "0": "f",
		"o": "22P02", "10": "22P02", "": "22P02",
	},
	vector.Int2.Type(): {"32767": "32767", "-32768": "-32768", "32768": "22003", "-32769": "22003"},
	vector.Int4.Type(): {
		" 1 ": "1", "+5": "5", "010": "10", "1_000": "1000", "0x_1F": "31", "0o17": "15", "0b101": "5",
		"-2147483648": "-2147483648", "-0x80000000": "-2147483648",
		"2147483648": "22003", "0x80000000": "22003", "99999999999x": "22003",
		"2147483648x": "22P02", "_1": "22P02", "1_": "22P02", "1__0": "22P02", "0X": "22P02", "- 5": "22P02",
		"": "22P02", "-": "22P02", "1.0": "22P02", "1:": "22P02", "/1": "22P02", "0b2": "22P02", "1é": "22P02",
	},
	vector.Int8.Type(): {
		"9223372036854775807": "9223372036854775807", "-9223372036854775808": "-9223372036854775808",
		"000000000000000000000001": "1", "9223372036854775808": "22003", "18446744073709551617": "22003",
	},
	vector.Float4.Type(): {
		"1.1": "1.1", "100000": "100000", "1e6": "1e+06", "0.0001": "0.0001", "1e-45": "1e-45",
		"9e9": "8.999999e+09", "33554450": "3.3554448e+07", "1e39": "22003", "1e-46": "22003",
	},
	vector.Float8.Type(): {
		" 1.5 ": "1.5", ".5": "0.5", "5.": "5", "-0": "-0", "0e9": "0", "0x10": "16", "0x1p3": "8", "4e-324": "5e-324",
		"1e14": "100000000000000", "1e15": "1e+15", "0.0001": "0.0001", "0.00001": "1e-05",
		"1e23": "9.999999999999999e+22", "2e23": "1.9999999999999998e+23", "8.41e21": "8.409999999999999e+21",
		"inf": "Infinity", "+Infinity": "Infinity", "-inf": "-Infinity", "nan": "NaN", "-nan": "NaN",
		"1e400": "22003", "1e-400": "22003", "1_0": "22P02", "0x1_0p1": "22P02", "infin": "22P02", "1e": "22P02", "": "22P02",
	},
	vector.Numeric.Type():          {"1.50": "1.50", "1e30": "1000000000000000000000000000000", "x": "22P02"},
	modified(vector.Numeric, 4, 2): {"1.005": "1.01", "100": "22003"},
	modified(vector.Time, 1, 0):    {"1:02:03.45": "01:02:03.5", "24:00": "24:00:00", "25:00": "22008"},
	modified(vector.Char, 3, 0):    {"é": "é  ", "abc  ": "abc", "abcd": "22001"},
	vector.Bytea.Type():            {`\x 00 fF`: `\x00ff`, `a\\\001`: `\x615c01`, "": `\x`, `\x0`: "22023", `\400`: "22P02"},
	vector.UUID.Type(): {
		"{A0EEBC99-9c0b4ef8-bb6d6bb9-bd380a11}": "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "a0eebc999c0b4ef8bb6d6bb9bd380a11-": "22P02",
	},
	modified(vector.Numeric.Array(), 40, 1): {"{1,NULL,1e30}": "{1.0,NULL,1000000000000000000000000000000.0}", "{x}": "22P02"},
	vector.Text.Array().Type(): {
		" { } ": "{}", `{ a b ,"",null,N\ULL,"\""}`: `{"a b","",NULL,"NULL","\""}`, "[1:2]={a,b}": "{a,b}",
		"{a,}": "22P02", `{"a"b}`: "22P02", "{a": "22P02", "{a}x": "22P02", "[3]={a}": "22P02",
		"{{a}}": "0A000", "[0:0]={a}": "0A000", // which PostgreSQL has
	},
	vector.Text.Type():               {"": "", " é ": " é "},
	modified(vector.Varchar, 2, 0):   {"éé": "éé", "ab  ": "ab", "abc": "22001"},
	vector.Date.Type():               {"2025-01-02": "2025-01-02", "infinity": "infinity", "2025-02-30": "22008"},
	modified(vector.Timestamp, 1, 0): {"2025-01-02T03:04:05.678": "2025-01-02 03:04:05.7", "-infinity": "-infinity"},
	vector.TimestampTZ.Type():        {"2025-01-02 03:04:05+01": "2025-01-02 02:04:05+00"},
	modified(vector.Interval, 0, 0):  {"1 month -2 days 1.5 s": "1 mon -2 days +00:00:02"},
}

func outcome(v *vector.Vector, err error) string {
	if err != nil {
		return sqlerr.From(err).Code
	}
	return form.Format(v, 0, datetime.UTC)
}

func parseOne(parse form.Parser, k vector.Kind, input []byte) (*vector.Vector, error) {
	v := vector.New(k)
	word, err := parse(v, input)
	v.AppendWord(word)
	return v, err
}

// parseInColumn surrounds the text with digits, which a word-at-a-time parser must not take in.
func parseInColumn(typ vector.Type, text string) (*vector.Vector, error) {
	v := vector.New(typ.Kind)
	v.AppendWord(vector.Span(2, len(text)))
	v.AppendNull()
	_, err := form.TextColumnParser(typ, datetime.UTC)(v, []byte("12"+text+strings.Repeat("123456789", 4)))
	return v, err
}

func TestFormsAgreeWithPostgreSQL(t *testing.T) {
	for typ, cases := range textCases {
		for input, want := range cases {
			if got := outcome(parseInColumn(typ, input)); got != want {
				t.Errorf("%s %q in a column: got %s, want %s", typ, input, got, want)
			}
			v, err := parseOne(form.TextParser(typ, datetime.UTC), typ.Kind, []byte(input))
			if got := outcome(v, err); got != want {
				t.Errorf("%s %q: got %s, want %s", typ, input, got, want)
			}
			if err != nil {
				continue
			}
			encoded := form.BinaryFormatter(typ.Kind)(nil, v, 0)
			if got := outcome(parseOne(form.BinaryParser(typ), typ.Kind, encoded)); got != want {
				t.Errorf("%s %q through binary: got %s, want %s", typ, input, got, want)
			}
		}
	}
}

func TestBinaryInput(t *testing.T) {
	for _, c := range []struct {
		kind      vector.Kind
		hex, want string
	}{
		{vector.Bool, "02", "t"},
		{vector.Int2, "fffe", "-2"},
		{vector.Int4, "0001", "08P01"},
		{vector.Int4, "0000000001", "22P03"},
		{vector.Float4, "bfc00000", "-1.5"},
		{vector.Float8, "3ff8000000000000", "1.5"},
		{vector.Text, "6100", "22021"},
		{vector.Date, "ffffffff", "1999-12-31"},
		{vector.Date, "7ffffffe", "22008"},
		{vector.Timestamp, "7ffffffffffffffe", "22008"},
		{vector.Interval, "00000000000f42400000000200000003", "3 mons 2 days 00:00:01"},
		{vector.Time, "ffffffffffffffff", "22008"},
		{vector.Int2.Array(), "0000000100000001000000150000000200000001ffffffff000000020007", "{NULL,7}"},
		{vector.Int2.Array(), "0000000100000000000000157fffffff00000001", "08P01"},
		{vector.Int2.Array(), "000000000000000000000017", "42804"},
		{vector.Int2.Array(), "000000020000000000000015", "0A000"},
	} {
		input, _ := hex.DecodeString(c.hex)
		if got := outcome(parseOne(form.BinaryParser(c.kind.Type()), c.kind, input)); got != c.want {
			t.Errorf("%s %s: got %s, want %s", c.kind, c.hex, got, c.want)
		}
	}
}

func TestBadEncodingIsNamed(t *testing.T) {
	for input, want := range map[string]string{"a\xc3(": "0xc3 0x28", "a\xe2\x82": "0xe2 0x82", "a\xffA": "0xff", "1\x00": "0x00"} {
		for _, k := range []vector.Kind{vector.Text, vector.Int4} {
			_, err := parseOne(form.TextParser(k.Type(), datetime.UTC), k, []byte(input))
			if err == nil || err.Error() != `invalid byte sequence for encoding "UTF8": `+want {
				t.Errorf("%s %q: got %v, want %s", k, input, err, want)
			}
		}
	}
}

func TestExplicitCastCutsVarchar(t *testing.T) {
	src, dst := vector.New(vector.Varchar), vector.New(vector.Varchar)
	src.AppendString("ééé")
	word, err := form.ModifierFitter(modified(vector.Varchar, 2, 0), true)(dst, src, 0)
	dst.AppendWord(word)
	if got := outcome(dst, err); got != "éé" {
		t.Errorf("got %s", got)
	}
}

func TestIntegersOfEveryLength(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		want := strconv.FormatInt(int64(random.Uint64())>>random.IntN(64), 10)
		alone := outcome(parseOne(form.TextParser(vector.Int8.Type(), nil), vector.Int8, []byte(want)))
		if inColumn := outcome(parseInColumn(vector.Int8.Type(), want)); alone != want || inColumn != want {
			t.Fatalf("got %s and %s, want %s", alone, inColumn, want)
		}
	}
}

// The column parser remembers the last row's minute, which must change no answer.
func TestTimestampColumnAgreesWithOneByOne(t *testing.T) {
	typ := vector.Timestamp.Type()
	endings := []string{"", ":00", ":59", ":60", ":61", ":5", ":0x", ":05.", ":05.6", ":05.678", ":05.678901", ":05.6789016", ":05.6x", ":05+01", ":05 PM"}
	for _, minute := range []string{"2025-01-02 03:04", "1969-12-31T23:59", "2025-01-02 24:00", "2025-01-02+03:04"} {
		for _, ending := range endings {
			first, second := minute+":00", minute+ending
			v := vector.New(typ.Kind)
			v.Words = []int64{vector.Span(0, len(first)), vector.Span(len(first), len(second))}
			_, err := form.TextColumnParser(typ, nil)(v, []byte(first+second))
			v.Words = v.Words[1:]
			if got, want := outcome(v, err), outcome(parseOne(form.TextParser(typ, nil), typ.Kind, []byte(second))); got != want {
				t.Errorf("%q: got %s, want %s", second, got, want)
			}
		}
	}
}

func TestDecimalColumnAgreesWithOneByOne(t *testing.T) {
	types := []vector.Type{
		vector.Float8.Type(), vector.Numeric.Type(),
		modified(vector.Numeric, 10, 2), modified(vector.Numeric, 30, 12), modified(vector.Numeric, 3, 5), modified(vector.Numeric, 5, -2),
	}
	random := rand.New(rand.NewPCG(1, 2))
	digits := func(most int) (text []byte) {
		for choice, n := []string{"0123456789", "09", "005"}[random.IntN(3)], random.IntN(most+1); len(text) < n; {
			text = append(text, choice[random.IntN(len(choice))])
		}
		return text
	}
	for i := range 100_000 {
		text := append([]byte("-"[:i%2]), digits([]int{1, 8, 21}[random.IntN(3)])...)
		if random.IntN(4) > 0 {
			text = append(append(text, '.'), digits([]int{3, 20}[random.IntN(2)])...)
		}
		if len(text) > 0 && random.IntN(10) == 0 {
			text[random.IntN(len(text))] = "-.e _/:"[random.IntN(7)]
		}
		if random.IntN(10) == 0 { // halfway between two floats, or just past that
			text = append(strconv.AppendInt(nil, 1<<53+random.Int64N(100), 10), ".001"[:random.IntN(5)]...)
		}
		typ := types[random.IntN(len(types))]
		want := outcome(parseOne(form.TextParser(typ, nil), typ.Kind, text))
		if got := outcome(parseInColumn(typ, string(text))); got != want {
			t.Fatalf("%s %q: got %s, want %s", typ, text, got, want)
		}
	}
}
