package file

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/streamsql/streamsql/connector/avro"
	"github.com/streamsql/streamsql/connector/jsonl"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/parquet"
	"github.com/streamsql/streamsql/connector/record"
)

// A format is named as the option names it.
type format string

const (
	asCSV     format = "csv"
	asTSV     format = "tsv"
	asJSON    format = "json"
	asText    format = "text"
	asParquet format = "parquet"
	asAvro    format = "avro"
)

// setter takes the formats that are both read and written, and some more.
func (f *format) setter(more ...string) option.Setter {
	return option.OneOf((*string)(f), append([]string{"csv", "tsv", "json", "parquet", "avro"}, more...)...)
}

func (f format) isDelimited() bool { return f == asCSV || f == asTSV }

var extensions = map[string]format{
	".csv": asCSV, ".tsv": asTSV, ".tab": asTSV, ".json": asJSON, ".jsonl": asJSON, ".ndjson": asJSON, ".parquet": asParquet, ".avro": asAvro,
}

// formatNamed returns the one that a path's extension names, if it does.
func formatNamed(path string) format {
	name := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), ".zst")
	return extensions[filepath.Ext(name)]
}

// IsNamedJSON reports whether a path's extension names that format.
func IsNamedJSON(path string) bool { return formatNamed(path) == asJSON }

// foreignFormats are known by their first bytes.
var foreignFormats = []struct{ magic, name, cure string }{
	{"\xfd7zXZ\x00", "compressed with xz", "Decompress it with unxz."},
	{"BZh91AY&SY", "compressed with bzip2", "Decompress it with bunzip2."},
	{"PK\x03\x04", "a ZIP archive or a spreadsheet", "Unpack it, or save the sheet as CSV."},
	{"\xd0\xcf\x11\xe0", "a spreadsheet", "Save the sheet as CSV."},
	{"\xff\xfe\x00\x00", "UTF-32 text", "Save it as UTF-8."},
}

// A text reads a file as CSV, JSON Lines or plain lines in UTF-8, unless its format is Parquet.
type text struct {
	*bufio.Reader
	format    format
	rewritten bool            // it is not the file's own bytes, so it can be read only from its start
	unlined   bool            // its lines are not the file's
	container *avro.Container // if the file is one
	zstd      *zstd.Decoder
	file      io.Seeker // what it reads, if that is a file
}

func (h *handle) unpack(given format) (*text, error) {
	if h.format != "" {
		return &text{Reader: bufio.NewReader(h.from(0)), format: h.format}, nil
	}
	file := h.from(0)
	t, err := unpack(file, given, formatNamed(h.path))
	if err == nil {
		t.file = file
	}
	return t, h.explain(err)
}

// unpack goes by the first bytes for compression, encoding and the binary formats. For the others it goes by
// the option, then by the file's name, and then by the first character.
func unpack(r io.Reader, given, named format) (_ *text, err error) {
	t := &text{Reader: bufio.NewReader(r), format: given}
	if t.format == "" {
		t.format = named
	}
	for _, step := range []func() error{t.decompress, func() error { return t.readBinary(given) }, t.decodeText} {
		if err == nil {
			_, err = t.Peek(1)
		}
		if err == nil {
			err = step()
		}
	}
	switch {
	case errors.Is(err, io.EOF) && !t.format.isDelimited():
		t.format = asJSON // an empty file has no rows in any format
	case errors.Is(err, io.EOF):
	case err != nil:
		t.close()
		return nil, err
	}
	return t, nil
}

// head does not wait for more than one read has brought.
func (t *text) head() []byte {
	head, _ := t.Peek(t.Buffered())
	return head
}

func (t *text) startsWith(magic string) bool { return bytes.HasPrefix(t.head(), []byte(magic)) }

func (t *text) rewrite(r io.Reader) { t.Reader, t.rewritten = bufio.NewReader(r), true }

func (t *text) close() {
	if t.zstd != nil {
		t.zstd.Close()
	}
}

func (t *text) decompress() (err error) {
	const readSize = 64 << 10
	switch {
	case t.startsWith("\x1f\x8b"):
		t.rewrite(&gzipMembers{in: bufio.NewReaderSize(t.Reader, readSize)})
	case t.startsWith("\x28\xb5\x2f\xfd") || isSkippableFrame(t.head()):
		t.zstd, err = zstd.NewReader(t.Reader, zstd.WithDecoderConcurrency(1))
		t.rewrite(t.zstd)
	}
	return err
}

// isSkippableFrame knows zstd's sixteen marks of a frame that has no data. pzstd starts with one.
func isSkippableFrame(head []byte) bool {
	return len(head) >= 4 && head[0]&0xf0 == 0x50 && string(head[1:4]) == "\x2a\x4d\x18"
}

func (t *text) readBinary(given format) (err error) {
	found := t.format
	switch {
	case t.startsWith(parquet.Magic + "\x15"):
		found = asParquet
	case t.startsWith(avro.Magic):
		found = asAvro
	case t.format == asParquet && !t.startsWith(parquet.Magic[:3]) || t.format == asAvro:
		return record.Malformed("the file is not in format %s", t.format)
	}
	switch t.format = found; {
	case given != "" && given != found:
		return record.Malformed("the file is in format %s, not %s", found, given).WithHint("Set format = '%s'.", found)
	case found == asParquet && t.rewritten:
		return record.Malformed("a Parquet file cannot be read while it is compressed as a whole").WithHint("Decompress it.")
	case found == asAvro:
		if t.container, err = avro.OpenContainer(t.Reader); err == nil {
			t.rewrite(record.Lines(t.container.AppendJSON))
			t.format, t.unlined = asJSON, true
		}
	}
	return err
}

func (t *text) decodeText() error {
	for _, foreign := range foreignFormats {
		if t.startsWith(foreign.magic) {
			return record.Malformed("the file is %s", foreign.name).WithHint("%s", foreign.cure)
		}
	}
	if t.startsWith("\xff\xfe") || t.startsWith("\xfe\xff") {
		t.rewrite(unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Reader(t.Reader))
		_, _ = t.Peek(1) // the next read repeats any error
	}
	head := bytes.TrimPrefix(t.head(), []byte(record.ByteOrderMark))
	if t.format == "" {
		if t.format = asCSV; looksLikeJSON(head) {
			t.format = asJSON
		}
	}
	switch {
	case t.format == asJSON && jsonl.IsDocument(head):
		_, _ = t.Discard(t.Buffered() - len(head))
		t.rewrite(jsonl.FromDocument(t.Reader))
		t.unlined = true
	case t.format != asParquet && bytes.IndexByte(head, '\n') < 0 && bytes.IndexByte(bytes.TrimSuffix(head, []byte{'\r'}), '\r') >= 0:
		t.rewrite(returnsAsLineEnds{t.Reader})
	}
	return nil
}

func looksLikeJSON(head []byte) bool {
	rest, isArray := bytes.CutPrefix(bytes.TrimSpace(head), []byte("["))
	rest = bytes.TrimSpace(rest)
	return bytes.HasPrefix(rest, []byte("{")) || isArray && (len(rest) == 0 || rest[0] == ']')
}

// returnsAsLineEnds reads what old Macs, and Excel's "CSV (Macintosh)", write.
type returnsAsLineEnds struct{ io.Reader }

func (r returnsAsLineEnds) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, c := range p[:n] {
		if c == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}
