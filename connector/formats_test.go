package connector_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"

	"github.com/streamsql/streamsql/connector"
	"github.com/streamsql/streamsql/connector/avro"
	"github.com/streamsql/streamsql/connector/parquet"
	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	must(w.Write([]byte(text)))
	must(0, w.Close())
	return out.String()
}

func zstded(text string) string {
	return string(must(zstd.NewWriter(nil)).EncodeAll([]byte(text), nil))
}

// avroFile has one record of one field, and names that only the specification forbids.
func avroFile(fieldType, value string) string {
	w := avro.Writer{Schema: `{"type":"record","name":"my-app.Row","fields":[{"name":"a-b","type":` + fieldType + `}]}`}
	header, marker := w.AppendHeader(nil, "null")
	return string(marker.AppendBlock(header, 1, []byte(value)))
}

func inUTF16(text string) (encoded string) {
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		encoded += string([]byte{byte(unit), byte(unit >> 8)})
	}
	return encoded
}

// readInferred returns the columns, any notices and the rows, or the error.
func readInferred(t *testing.T, dir, path string, morselSize int64) string {
	files := connector.Files{Dir: dir}
	inferred, err := files.Infer(t.Context(), path)
	if err != nil {
		return describe(err)
	}
	var shape []string
	for _, column := range inferred.Columns {
		shape = append(shape, column.Name+" "+column.Type.Kind.Name())
	}
	for _, notice := range inferred.Notices {
		shape = append(shape, notice.Message)
	}
	source := must(files.NewSource(spec.Spec{Options: inferred.Options, Columns: inferred.Columns, Zone: datetime.UTC}))
	defer source.Close()
	return strings.Join(shape, ", ") + ": " + read(projection{source, vector.Positions(len(inferred.Columns))}, morselSize)
}

func TestInferredColumns(t *testing.T) {
	const clean = "id int8, price numeric, day date: 1|1.5|2024-03-01|;2|null|2024-03-14|;"
	const csv = "id,price,day\n1,1.5,2024-03-01\n2,,2024-03-14\n"
	const json = `{"id":1,"price":1.5,"day":"2024-03-01"}` + "\n" + `{"day":"2024-03-14","id":2}`
	for _, c := range []struct{ name, content, want string }{
		{"f.csv", csv, clean},
		{"f.CSV.gz", gzipped(csv[:20]) + gzipped(csv[20:]), clean},
		{"f.txt", inUTF16("ID\tPrice \tDay\r\n1\t1.5\t1 Mar 2024\r\n\t\t\r\n2\t\t2024/3/14\r\n"), clean},
		{"f.csv", "sep=;\nSales, March\n\nid;price;day;\n1;1,5;01/03/2024;\n2;;14/03/2024;\n;;;\n", clean},
		{"f.csv", "id, price, day\n1, \"1.5\", 3/1/2024\n  \n2, , 3/14/2024", clean},
		{"f", zstded(json), clean},
		{"f.json", "\xef\xbb\xbf[\n" + strings.ReplaceAll(json, "\n", ",\n") + "]\n", clean},
		{"f.json", strings.ReplaceAll(json, "{", "{\n"), clean},
		{"f.csv", "1,a\n2,b\n", "column1 int8, column2 text: 1|a|;2|b|;"},
		{"f.csv", ",Zip Code,x\n0,007,1e3\n", "column1 int8, Zip Code text, x float8: 0|007|1000|;"},
		{"f.csv", "a,b,c\nTRUE,2024-01-01T00:00+01,99999999999999999999\n", "a bool, b timestamptz, c numeric: t|2023-12-31 23:00:00+00|99999999999999999999|;"},
		{"f.json", `{"a":"1","b":[1],"c":null}`, "a text, b jsonb, c text: 1|[1]|null|;"},

		{"f.csv", "a,b\n01/02/2024,1\n", `a text, b int8, ...the date "01/02/2024" is ambiguous: 01/02/2024|1|;`},
		{"f.csv", "a,b\n1,\"1,234\"\nn/a,2\n", `a text, b text, ..."n/a"..."1,234"...`},
		{"f.csv", "a,b\nx,1\nTotal,1\n", `...the last row starts with "Total"...`},
		{"f.csv", "a,b\n1,2\n3,4\n5\n", `...missing data for column "b" file "f.csv", line 4...`},
		{"f.csv.gz", gzipped("a,b\n1,2\n3,4\n5\n"), `...missing data for column "b" file "f.csv.gz", line 4...`},
		{"f.csv.gz", gzipped(csv)[:40], "22P04 the file ends too soon..."},
		{"f.csv.gz", gzipped(csv) + "\x1f\x8b\x08\x08\x00\x00\x00\x00\x00\x03na", "22P04 the file ends too soon..."},
		{"f.csv.zst", "\x5e\x2a\x4d\x18\x00\x00\x00\x00" + zstded(csv), clean},
		{"f.avro", avroFile(`"boolean"`, "\x02"), "22P04...does not fit its schema..."},
		{"f.avro", avroFile(`{"type":"int","logicalType":"timestamp-millis"}`, "\x02"), "a-b int4: 1|;"},
		{"f.avro", avroFile(`{"type":"bytes","logicalType":"decimal","precision":1,"scale":2}`, "\x02\x07"), `a-b bytea: \x07|;`},
		{"f.avro", avroFile(`{"type":"fixed","name":"u","size":16,"logicalType":"uuid"}`, strings.Repeat("\x11", 16)), "a-b uuid: 11111111-1111-1111-1111-111111111111|;"},
		{"f.json", `[{"a":1},{"a":2}`, "22P04 the file ends too soon..."},
		{"f.json", `[{"a":1},2]`, "...not a JSON object...record 2..."},
		{"f.parquet", csv, "22P04 the file is not in format parquet..."},
		{"f.csv", "PK\x03\x04", "22P04 the file is a ZIP archive..."},
		{"f.csv", "", "42P16..."},
	} {
		dir := writeFiles(t, map[string]string{c.name: c.content})
		for _, morselSize := range []int64{1, 1 << 20} {
			if got := readInferred(t, dir, c.name, morselSize); !matches(got, c.want) {
				t.Errorf("%q, by %d:\n got %s\nwant %s", c.content, morselSize, got, c.want)
			}
		}
	}
}

func TestLongCompressedFile(t *testing.T) {
	var content, want strings.Builder
	for n := range 60_000 {
		fmt.Fprintf(&content, "%d,,a rather long note\n", n)
		fmt.Fprintf(&want, "%d|;", n)
	}
	dir := writeFiles(t, map[string]string{"good": zstded(content.String()), "bad": zstded(content.String() + "x,,")})
	source := must(open(connector.Files{Dir: dir}, "path=good", items, 0))
	if got := read(source, 100_000); got != want.String() {
		t.Errorf("%.200s", got)
	}
	reader, last := source.newReader(), strings.LastIndex(content.String(), "59999") // as after a restart
	defer reader.Close()
	if next := must(reader.Fetch(t.Context(), "good", int64(last), int64(last)+1000)); next != exec.Unmeasured || reader.Locate(must(reader.Decode(t.Context())).Len-1) != `file "good", line 60000` {
		t.Errorf("the last record is %q, and the next at %d", reader.Fetched(), next)
	}
	if got := read(must(open(connector.Files{Dir: dir}, "path=bad", items, 0)), 100_000); !matches(got, "22P02...line 60001") {
		t.Errorf("%.200s", got)
	}
}

func TestSpellingsOfTime(t *testing.T) {
	const noon = "2024-03-01 12:00:00"
	for _, c := range []struct{ options, value, want string }{
		{"", "1709294400", noon}, {"", "1709294400.25", noon + ".25"}, {"", "1709294400250", noon + ".25"},
		{"", "1709294400000001", noon + ".000001"}, {"", "1709294400000001999", noon + ".000001"},
		{"epoch_unit=milliseconds", "-1500", "1969-12-31 23:59:58.5"}, {"", "20240301", "2024-03-01 00:00:00"},
		{"date_order=dmy", "1/3/24 12:00", noon}, {"date_order=mdy", "03-01-2024 12:00", noon}, {"", "1.3.2024 12:00", noon},
		{"", "14/3/2024", "2024-03-14 00:00:00"},
		{"", "45352", "22007...epoch_unit...spreadsheet"}, {"", "1/3/2024", "22007...ambiguous...date_order"}, {"", "24/03/01", "22007...ambiguous..."},
		{"date_order=mdy", "14/3/2024", "22008...14/3/2024..."}, {"epoch_unit=seconds", "9223372036854775807", "22008..."},
	} {
		dir := writeFiles(t, map[string]string{"f.csv": c.value, "f.json": fmt.Sprintf(`{"ts":%q}`, c.value)})
		for _, path := range []string{"f.csv", "f.json"} {
			source := must(open(connector.Files{Dir: dir}, "path="+path+" "+c.options, []vector.Column{{Name: "ts", Type: vector.Timestamp.Type()}}, 0))
			if got := strings.TrimSuffix(read(source, 100), "|;"); !matches(got, c.want) {
				t.Errorf("%s in %s:\n got %s\nwant %s", c.value, path, got, c.want)
			}
		}
	}
}

// The files are named for the programs that wrote them. Those of pyarrow have the same three rows.
func TestFilesOfOtherPrograms(t *testing.T) {
	const arrow = "id int8, small int2, u32 int8, u64 numeric, f float4, d float8, ok bool, name text, raw bytea, price numeric, wide numeric, " +
		"day date, clock time, ms timestamp, ns timestamptz, tags _text, doc jsonb, pairs jsonb: " +
		`1|-5|4000000000|18446744073709551615|1.5|null|t|Zoë|\x00ff|-1.50|-12345678901234567890.123|1969-12-31|01:02:03|2024-03-01 12:00:01.5|null|` +
		`{a,NULL}|{"a": 1, "b": [[1], [], [2, 3]]}|{"1": "x", "2": null}|;` +
		`2|null|0|null|null|0.1|null||null|null|0.001|null|null|null|1969-12-31 23:59:59.999999+00|{}|null|{}|;` +
		`3|7|null|1|-2|1e+300|f|null|\x|9999.99|null|2024-02-29|00:00:00|2024-03-01 12:00:01.5|2024-03-01 12:00:01.5+00|null|{"a": null, "b": null}|null|;`
	duck := "id int4, name text, n int8, ts timestamp, day date, span interval, u uuid, j json, price numeric: "
	var rows strings.Builder
	for i := range 10_000 {
		n := map[bool]any{true: "null", false: i % 10}[i%7 == 0]
		fmt.Fprintf(&rows, `%d|n%d|%v|infinity|-infinity|1 mon 2 days 00:00:03|00000000-0000-0000-0000-000000000001|{"a":1}|1.5|;`, i, i%3, n)
	}
	for path, want := range map[string]string{
		"pyarrow.parquet":          arrow,
		"pyarrow-v2-delta.parquet": arrow,
		"pyarrow-spark.parquet":    strings.NewReplacer("timestamptz", "timestamp", "+00", "").Replace(arrow),
		"duckdb.parquet":           duck + rows.String(),
		"fastavro.avro": "id int8, name text, ts timestamptz, price numeric, tags _text, doc jsonb: " +
			`1|Zoë|2024-03-01 12:00:01.5+00|-1.50|{a}|{"k": 1}|;2|null|2024-03-01 12:00:01.5+00|-1.50|{a}|{"k": 2}|;`,
	} {
		for _, morselSize := range []int64{2, 1001} {
			if got := readInferred(t, "testdata", path, morselSize); got != want {
				t.Errorf("%s, by %d:\n got %.900s\nwant %.900s", path, morselSize, got, want)
			}
		}
	}
}

func TestParquetAsDeclared(t *testing.T) {
	dir := writeFiles(t, map[string]string{"Year=2024/f": string(must(os.ReadFile("testdata/pyarrow.parquet")))})
	for _, c := range []struct {
		name string
		kind vector.Kind
		want string
	}{
		{"ID", vector.Text, "1|;2|;3|;"}, {"price", vector.Float8, "-1.5|;null|;9999.99|;"}, {"year", vector.Int4, "2024|;2024|;2024|;"},
		{"id", vector.Timestamp, "1970-01-01 00:00:01|;1970-01-01 00:00:02|;1970-01-01 00:00:03|;"}, {"tags", vector.JSONB, `["a", null]|;[]|;null|;`},
		{"u32", vector.Int4, "22003...row 1, column u32"}, {"d", vector.Float4, "22003...row 3, column d"}, {"raw", vector.Text, "22021...row 1..."},
		{"nane", vector.Text, `22P04 column "nane" is not in the file...id, small`},
	} {
		source := must(open(connector.Files{Dir: dir}, "path=*/f epoch_unit=seconds", []vector.Column{{Name: c.name, Type: c.kind.Type()}}, 0))
		if got := read(source, 100); !matches(got, c.want) {
			t.Errorf("%s as %s:\n got %s\nwant %s", c.name, c.kind, got, c.want)
		}
	}
}

func TestParquetChecksGzipPages(t *testing.T) {
	for flip, want := range []string{"id int8: 7|;", "22P04...invalid checksum..."} {
		w := parquet.NewWriter(items[:1], datetime.UTC, parquet.Codec{Name: format.Gzip, Compress: func(_, src []byte) []byte {
			page := []byte(gzipped(string(src)))
			page[len(page)-8] ^= byte(flip)
			return page
		}})
		ids := vector.New(vector.Int8)
		ids.AppendWord(7)
		check(t, w.Add(&vector.Batch{Len: 1, Columns: []*vector.Vector{ids}}, 0, 1))
		if got := readInferred(t, writeFiles(t, map[string]string{"f": string(must(w.Drain(true)))}), "f", 100); !matches(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDamagedFilesGiveNoInternalError(t *testing.T) {
	random, dir := rand.New(rand.NewPCG(5, 6)), t.TempDir()
	for i := range 1200 {
		name := []string{"pyarrow.parquet", "pyarrow-v2-delta.parquet", "pyarrow-spark.parquet", "fastavro.avro"}[i%4]
		data := must(os.ReadFile("testdata/" + name))
		data[random.IntN(len(data))] = byte(random.Uint32())
		check(t, os.WriteFile(dir+"/"+name, data, 0o600))
		if got := readInferred(t, dir, name, 100); strings.Contains(got, "XX000") {
			t.Fatalf("damage %d: %s", i, got)
		}
	}
}
