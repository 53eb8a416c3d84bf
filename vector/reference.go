package vector

import (
	"encoding/binary"
)

// A Reference is a value of RegClass or its like. It carries the name that its OID had when the statement
// looked it up, so that writing it needs no catalog. One that has only been parsed lacks its OID or its name.
//
//	OID, in four big-endian bytes | name
type Reference struct {
	OID  uint32
	Name []byte
}

// Reference returns a row's reference, which points into the vector. That of a NULL is zero.
func (v *Vector) Reference(row int) Reference {
	b := v.Bytes(row)
	if len(b) == 0 {
		return Reference{}
	}
	return Reference{binary.BigEndian.Uint32(b), b[4:]}
}

// StoreReference copies r into Data and returns the word for it.
func (v *Vector) StoreReference(r Reference) int64 {
	start := len(v.Data)
	v.Data = append(binary.BigEndian.AppendUint32(v.Data, r.OID), r.Name...)
	return Span(start, len(v.Data)-start)
}
