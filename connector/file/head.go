package file

import (
	"bytes"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/csv"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector/form"
)

// The head of a file is searched for a header that is not on the first line.
const headSize, headRecords = 2 << 10, 10

// foreignFormats are known by their first bytes.
var foreignFormats = []struct{ magic, name, cure string }{
	{"\xff\xfe", "UTF-16 text", utf16Cure},
	{"\xfe\xff", "UTF-16 text", utf16Cure},
	{"\x1f\x8b", "compressed with gzip", "Decompress it with gunzip."},
	{"\x28\xb5\x2f\xfd", "compressed with Zstandard", "Decompress it with unzstd."},
	{"\xfd7zXZ\x00", "compressed with xz", "Decompress it with unxz."},
	{"PK\x03\x04", "a ZIP archive or a spreadsheet", "Unpack it, or save the sheet as CSV in UTF-8."},
	{"PAR1\x15", "a Parquet file", "Convert it to CSV."},
}

const (
	utf16Cure    = "Save it as UTF-8, or convert it: iconv -f UTF-16 -t UTF-8."
	encodingCure = "Save the file as UTF-8, or convert it, for example with iconv -f WINDOWS-1252 -t UTF-8."
)

// readHead settles where a file's records start and which column each field is. That depends on the
// file alone, so every reader finds the same.
func (s *source) readHead(f *openFile) error {
	data, end, err := f.load(&s.dialect, nil, 0, headSize)
	for _, format := range foreignFormats {
		if bytes.HasPrefix(data, []byte(format.magic)) {
			return sqlerr.New(pgerrcode.BadCopyFileFormat, `file "%s" is %s, not CSV in UTF-8`, f.path, format.name).
				WithHint("%s", format.cure)
		}
	}
	if err != nil {
		return err
	}
	head := bytes.TrimPrefix(data[:end], []byte(csv.ByteOrderMark))
	if len(s.columns) > 1 {
		head = bytes.TrimLeft(head, "\r\n")
	}
	f.start, f.layout = int64(end-len(head)), csv.InOrder(len(s.columns))
	if len(head) == 0 {
		return nil
	}
	if err := s.readHeader(f, head); err != nil {
		return err.WithWhere("%s", f.locate(f.start))
	}
	return nil
}

func (s *source) readHeader(f *openFile, head []byte) *sqlerr.Error {
	if first := head[:s.dialect.RecordEnd(head, 0)]; hasBareReturns(first) {
		return errMalformed("lines end in a carriage return alone").
			WithHint(`Save the file with Unix or Windows line ends, or convert it: tr '\r' '\n'.`)
	}
	names, next, err := readNames(s.dialect, head)
	if s.header != noHeader && s.spellsColumns(names) {
		return s.useHeader(f, names, next)
	}
	if err := s.checkDelimiter(head, len(names)); err != nil {
		return err
	}
	if s.header == noHeader {
		return nil
	}
	if err := s.checkTitle(head); err != nil {
		return err
	}
	if s.header == detectHeader {
		f.hint = "If this line is a header that does not spell the columns' names, set header = true."
		return nil // Decode reports err, with the column
	}
	if err != nil {
		return sqlerr.From(err)
	}
	return s.useHeader(f, names, next)
}

func hasBareReturns(record []byte) bool {
	return bytes.IndexByte(record, '\n') < 0 && bytes.Count(record, []byte{'\r'}) > 1 && form.CheckEncoding(record) == nil
}

// readNames cuts the first record, as a header.
func readNames(dialect csv.Dialect, head []byte) (names []string, next int, err error) {
	record := head[:dialect.RecordEnd(head, 0)]
	if err := form.CheckEncoding(record); err != nil {
		return nil, len(record), sqlerr.From(err).WithHint(encodingCure)
	}
	dialect.Null = "\n" // which no field is
	fields, _, err := dialect.Fields(record)
	for _, field := range fields {
		names = append(names, string(field))
	}
	return names, len(record), err
}

// fieldsNamed returns the fields that spell a name exactly, or else those that do but for case and spaces around.
func fieldsNamed(names []string, name string) []int {
	var exact, loose []int
	for field, candidate := range names {
		if candidate == name {
			exact = append(exact, field)
		} else if strings.EqualFold(strings.TrimSpace(candidate), name) {
			loose = append(loose, field)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return loose
}

func (s *source) spellsColumns(names []string) bool {
	for _, column := range s.columns {
		if len(fieldsNamed(names, column.Name)) == 0 {
			return false
		}
	}
	return true
}

// useHeader matches columns by name. Names that differ match by position, if all the others agree with theirs.
func (s *source) useHeader(f *openFile, names []string, size int) *sqlerr.Error {
	layout := slices.Repeat(csv.Layout{csv.Ignored}, len(names))
	missing, inOrder := "", len(names) == len(s.columns)
	for i, column := range s.columns {
		switch fields := fieldsNamed(names, column.Name); {
		case len(fields) == 0:
			missing = column.Name
		case len(fields) > 1 || layout[fields[0]] != csv.Ignored:
			return sqlerr.New(pgerrcode.AmbiguousColumn, `column "%s" is ambiguous in the header`, column.Name)
		default:
			layout[fields[0]], inOrder = i, inOrder && fields[0] == i
		}
	}
	switch {
	case missing == "":
		f.layout = layout
	case !inOrder:
		return errMalformed(`column "%s" is not in the header`, missing).
			WithDetail("The header has: %.500s.", strings.Join(names, ", "))
	}
	f.start += int64(size)
	return nil
}

// checkDelimiter refuses a first line that has the wrong number of fields, but would fit with another delimiter.
func (s *source) checkDelimiter(head []byte, found int) *sqlerr.Error {
	if found == len(s.columns) || len(s.columns) == 1 {
		return nil
	}
	other := s.dialect
	for _, other.Delimiter = range []byte(",;\t|") {
		if names, _, _ := readNames(other, head); len(names) == len(s.columns) || s.spellsColumns(names) {
			return errMalformed("fields are separated by %q, not %q", other.Delimiter, s.dialect.Delimiter).
				WithHint("Set delimiter = %q.", other.Delimiter)
		}
	}
	return nil
}

// checkTitle refuses lines above the header, which text columns would otherwise take for rows.
func (s *source) checkTitle(head []byte) *sqlerr.Error {
	for at, record := 0, 0; at < len(head) && record < headRecords && len(s.columns) > 1; record++ {
		names, size, _ := readNames(s.dialect, head[at:])
		if s.spellsColumns(names) {
			return errMalformed("the header is not the first line").
				WithHint("Remove the %d line(s) above it, or set header = false if it is a row.", bytes.Count(head[:at], []byte{'\n'}))
		}
		at += size
	}
	return nil
}

func errMalformed(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(pgerrcode.BadCopyFileFormat, format, args...)
}
