package builtin

import (
	"math"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
)

// defineSystemCasts adds those of the kinds in the catalog's columns.
func (t castTable) defineSystemCasts() {
	t.defineOIDCasts()
	texts, name, char := kinds{vector.Text, vector.Varchar, vector.Char}, kinds{vector.Name}, kinds{vector.InternalChar}

	t.relabel(vector.Name, vector.Text, Implicit)
	t.relabel(vector.Name, vector.Varchar, Assignment)
	t.relabel(vector.Name, vector.Char, Assignment)
	t.define(texts, name, Implicit, kernel.Trivial, kernel.Parts(func(s []byte, c *kernel.Call) (start, end int, err error) {
		if c.Args[0].Kind == vector.Char {
			s = c.Args[0].Unpadded(c.Row)
		}
		return 0, len(form.ClipName(s)), nil
	}))
	t.relabel(vector.NodeTree, vector.Text, Implicit)

	t.define(char, kinds{vector.Text}, Implicit, kernel.Trivial, toText.Kernel)
	t.define(texts, char, Assignment, kernel.Trivial, fromText.Kernel)
	t.define(char, kinds{vector.Int4}, Explicit, kernel.Trivial, kernel.Words(func(c *kernel.Call) (int64, error) {
		var b [1]byte
		copy(b[:], c.Text(0))
		return int64(int8(b[0])), nil
	}))
	t.define(kinds{vector.Int4}, char, Explicit, 0, kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) {
		switch n := c.Int(0); {
		case n != int64(int8(n)):
			return nil, errOutOfRange(vector.InternalChar)
		case n != 0:
			dst = append(dst, byte(n))
		}
		return dst, nil
	}))
}

// defineOIDCasts treats a reference as its OID. The one that a cast makes has yet to be looked up.
func (t castTable) defineOIDCasts() {
	identifiers := kinds{vector.OID}
	for k := range vector.AllKinds() {
		if k.IsReference() {
			identifiers = append(identifiers, k)
		}
	}
	convert := kernel.Words(convertOID)
	t.define(kinds{vector.Int2, vector.Int4, vector.OID}, identifiers, Implicit, kernel.Trivial, convert)
	t.define(kinds{vector.Int8}, identifiers, Implicit, 0, convert)
	t.define(identifiers, kinds{vector.OID}, Implicit, kernel.Trivial, convert)
	t.define(identifiers, kinds{vector.Int4, vector.Int8}, Assignment, kernel.Trivial, convert)
	for _, pair := range []kinds{{vector.RegProc, vector.RegProcedure}, {vector.RegOper, vector.RegOperator}} {
		t.define(pair, pair, Implicit, kernel.Trivial, convert)
	}
	t.define(kinds{vector.Text, vector.Varchar}, kinds{vector.RegClass}, Implicit, 0, fromText.Kernel)
}

func convertOID(c *kernel.Call) (int64, error) {
	n := c.Int(0)
	switch from := c.Args[0]; {
	case from.Kind.IsReference():
		n = int64(from.Reference(c.Row).OID)
	case from.Kind == vector.Int8 && (n < 0 || n > math.MaxUint32):
		return 0, sqlerr.New(pgerrcode.NumericValueOutOfRange, "OID out of range")
	}
	switch to := c.Type.Kind; {
	case to.IsReference():
		return c.Out.StoreReference(vector.Reference{OID: uint32(n)}), nil
	case to == vector.Int4:
		return int64(int32(n)), nil
	}
	return int64(uint32(n)), nil
}
