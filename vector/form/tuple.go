package form

import (
	"encoding/binary"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// AppendTuple adds a row as a DataRow message and binary COPY have it: the number of values, then each after its length.
func AppendTuple(dst []byte, formatters []Formatter, b *vector.Batch, row int) []byte {
	first := len(dst)
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(formatters)))
	for i, column := range b.Columns {
		dst = append(dst, 0xff, 0xff, 0xff, 0xff) // the length of a NULL
		if !column.IsNull(row) {
			start := len(dst)
			dst = formatters[i](dst, column, row)
			binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
			if len(dst)-first > vector.MaxValueSize { // as in PostgreSQL, and well before a length would wrap
				panic(sqlerr.New(pgerrcode.ProgramLimitExceeded, "a row of the result exceeds the limit of 1 GB"))
			}
		}
	}
	return dst
}
