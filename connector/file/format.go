package file

import (
	"bytes"

	"github.com/streamsql/streamsql/connector/jsonl"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// A format is how a source's files are written.
type format interface {
	record.Framing
	// readHead is given the first records of a file, which are at f.start. It may move that past a header.
	readHead(f *openFile, head []byte) *sqlerr.Error
	newDecoder(needed []int, zone *datetime.Zone) decoder
}

// A decoder turns whole records of a file into a batch.
type decoder interface {
	decode(f *openFile, records []byte, from int64) (*vector.Batch, *record.Fault)
	// Start returns the offset of a row among the last records.
	Start(row int) int
}

func checkFormat(o option.Option) *sqlerr.Error {
	return o.Choose([]string{"csv", "json"}, []string{"parquet", "avro"})
}

func isJSON(options []option.Option) bool {
	o, _ := option.Find(options, "format")
	return o.Value == "json"
}

type jsonFormat struct {
	jsonl.Framing
	columns []vector.Column
}

func (jsonFormat) readHead(_ *openFile, head []byte) *sqlerr.Error { return jsonl.CheckHead(head) }

func (j jsonFormat) newDecoder(needed []int, zone *datetime.Zone) decoder {
	return jsonDecoder{jsonl.NewDecoder(j.columns, needed, zone)}
}

type jsonDecoder struct{ *jsonl.Decoder }

func (d jsonDecoder) decode(_ *openFile, records []byte, _ int64) (*vector.Batch, *record.Fault) {
	return d.Decode(records)
}

// headSize is how much of a file is searched for a header that is not on the first line.
const headSize = 2 << 10

// foreignFormats are known by their first bytes.
var foreignFormats = []struct{ magic, name, cure string }{
	{"\xff\xfe", "UTF-16 text", utf16Cure},
	{"\xfe\xff", "UTF-16 text", utf16Cure},
	{"\x1f\x8b", "compressed with gzip", "Decompress it with gunzip."},
	{"\x28\xb5\x2f\xfd", "compressed with Zstandard", "Decompress it with unzstd."},
	{"\xfd7zXZ\x00", "compressed with xz", "Decompress it with unxz."},
	{"PK\x03\x04", "a ZIP archive or a spreadsheet", "Unpack it, or save the sheet as CSV in UTF-8."},
	{"PAR1\x15", "a Parquet file", "Convert it to CSV or JSON Lines."},
}

const (
	utf16Cure    = "Save it as UTF-8, or convert it: iconv -f UTF-16 -t UTF-8."
	encodingCure = "Save the file as UTF-8, or convert it, for example with iconv -f WINDOWS-1252 -t UTF-8."
)

// readHead settles where a file's records start and how they are laid out. That depends on the
// file alone, so every reader finds the same.
func (s *source) readHead(f *openFile) error {
	data, end, err := f.load(s.format, nil, 0, headSize)
	for _, foreign := range foreignFormats {
		if bytes.HasPrefix(data, []byte(foreign.magic)) {
			return record.Malformed(`file "%s" is %s, not text in UTF-8`, f.path, foreign.name).WithHint("%s", foreign.cure)
		}
	}
	if err != nil {
		end = min(len(data), headSize) // the start of a record that is too long may still show why
	}
	head := bytes.TrimPrefix(data[:end], []byte(record.ByteOrderMark))
	f.start = int64(end - len(head))
	if refusal := s.format.readHead(f, head); refusal != nil {
		return refusal.WithWhere("%s", f.locate(f.start))
	}
	return err
}
