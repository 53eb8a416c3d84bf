package builtin

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/array"
	"github.com/streamsql/streamsql/vector/form"
)

func defineReferences(s *kernel.Set) {
	defineKeyword(s, LookUp, "(any) any", kernel.ReadsCatalog, kernel.Words(func(c *kernel.Call) (int64, error) {
		if !c.Type.Kind.IsArray() {
			return lookUp(&c.Out, c.Catalog, c.Args[0].Reference(c.Row))
		}
		return lookUpElements(c)
	}))
	for _, k := range (kinds{vector.RegClass, vector.RegNamespace, vector.RegProc, vector.RegProcedure, vector.RegRole, vector.RegType}) {
		s.Define("to_"+k.Name()+"(text) "+k.Name(), "As a cast, but NULL if no object has the name.", kernel.ReadsCatalog, kernel.Once(lookUpOrNull))
	}
}

// lookUp stores a reference with both its OID and the name that the catalog spells for it, if there is one.
func lookUp(dst *vector.Vector, catalog kernel.Catalog, r vector.Reference) (_ int64, err error) {
	if r.OID == 0 && len(r.Name) > 0 {
		if r.OID, err = catalog.OIDOf(dst.Kind, string(r.Name)); err != nil {
			return 0, err
		}
	}
	if r.Name = nil; r.OID != 0 {
		if name, found := catalog.NameOf(dst.Kind, r.OID); found {
			r.Name = []byte(name)
		}
	}
	return dst.StoreReference(r), nil
}

func lookUpElements(c *kernel.Call) (int64, error) {
	elements := c.Elements(0)
	found := vector.New(elements.Kind)
	for i := range elements.Len() {
		if elements.IsNull(i) {
			found.AppendNull()
			continue
		}
		word, err := lookUp(found, c.Catalog, elements.Reference(i))
		if err != nil {
			return 0, err
		}
		found.AppendWord(word)
	}
	return array.StoreFrom(array.LowerBound(&elements), &c.Out, found)
}

func lookUpOrNull(c *kernel.Call) kernel.Kernel {
	parse, parsed := form.TextParser(c.Type, c.Zone), vector.New(c.Type.Kind)
	return kernel.Words(func(c *kernel.Call) (word int64, err error) {
		words := parsed.Resize(1)
		if words[0], err = parse(parsed, c.Text(0)); err == nil {
			word, err = lookUp(&c.Out, c.Catalog, parsed.Reference(0))
		}
		if err != nil && sqlerr.From(err).Code == pgerrcode.SyntaxError {
			return 0, err
		}
		return unlessNull(c, word, err == nil), nil
	})
}
