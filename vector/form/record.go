package form

import (
	"bytes"
	"encoding/binary"
	"sync"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/memory/ceiling"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// recordForms write records. As in PostgreSQL, none can be read.
type recordForms struct{}

func refuseRecord(*vector.Vector, []byte) (int64, error) {
	return 0, sqlerr.New(pgerrcode.FeatureNotSupported, "input of anonymous composite types is not implemented")
}

func (recordForms) textParser(vector.Type, *datetime.Zone) Parser { return refuseRecord }

func (recordForms) columnParser(vector.Type, *datetime.Zone) ColumnParser {
	return EachRow(refuseRecord)
}

func (recordForms) binaryParser(vector.Type) Parser { return refuseRecord }

func (recordForms) fitter(vector.Type, bool) Fitter { return nil }

// forEveryKind returns a formatter that goes by each vector's kind, as fields need.
func forEveryKind(formatter func(vector.Kind) Formatter) Formatter {
	formatters := sync.OnceValue(func() map[vector.Kind]Formatter {
		all := map[vector.Kind]Formatter{}
		for k := range vector.AllKinds() {
			all[k] = formatter(k)
		}
		return all
	})
	return func(dst []byte, v *vector.Vector, row int) []byte { return formatters()[v.Kind](dst, v, row) }
}

func (recordForms) textFormatter(zone *datetime.Zone) Formatter {
	format := forEveryKind(func(k vector.Kind) Formatter { return TextFormatter(k, zone) })
	return func(dst []byte, v *vector.Vector, row int) []byte {
		w := workspaces.Get().(*workspace)
		defer w.release()
		dst = append(dst, '(')
		for fields := v.Fields(row); fields.Next(&w.field); {
			if !w.field.Value.IsNull(0) {
				w.text = format(w.text[:0], &w.field.Value, 0)
				ceiling.Enforce(len(w.text)) // its quotes double at each level
				dst = appendFieldText(dst, w.text)
			}
			if len(fields) > 0 {
				dst = append(dst, ',')
			}
		}
		return append(dst, ')')
	}
}

// appendFieldText quotes a field's text if it would not read back without.
func appendFieldText(dst, text []byte) []byte {
	if len(text) > 0 && !bytes.ContainsAny(text, `(),"\`+whitespace) {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for _, c := range text {
		if c == '"' || c == '\\' {
			dst = append(dst, c)
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}

// binaryFormatter writes the number of fields, and then the OID, length and bytes of each.
func (recordForms) binaryFormatter() Formatter {
	format := forEveryKind(BinaryFormatter)
	return func(dst []byte, v *vector.Vector, row int) []byte {
		w := workspaces.Get().(*workspace)
		defer w.release()
		start, count := len(dst), uint32(0)
		dst = appendFields(dst, 0)
		for fields := v.Fields(row); fields.Next(&w.field); count++ {
			dst = appendSized(appendFields(dst, int64(w.field.Value.Kind.OID())), format, &w.field.Value, 0)
		}
		binary.BigEndian.PutUint32(dst[start:], count)
		return dst
	}
}
