package pgcatalog

import (
	"maps"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// The OIDs of what every server has. All but streamMethod are PostgreSQL's.
const (
	heapMethod, streamMethod, btreeMethod = 2, 3, 403
	internalLanguage, sqlLanguage         = 12, 14
	defaultCollation, cCollation          = 100, 950
	defaultTablespace                     = 1663
	utf8Encoding                          = 6
)

var collations = map[uint32]string{defaultCollation: "default", cCollation: "C", 951: "POSIX"}

func collationOID(name string) (uint32, error) {
	for oid, known := range collations {
		if known == name {
			return oid, nil
		}
	}
	return 0, sqlerr.New(pgerrcode.UndefinedObject, `collation %q for encoding "UTF8" does not exist`, name)
}

// accessMethod tells a stream from a table.
func accessMethod(o *catalog.Object) uint32 {
	switch o.Kind {
	case ast.Stream:
		return streamMethod
	case ast.Index:
		return btreeMethod
	}
	return either[uint32](relkind(o) == "v", 0, heapMethod)
}

func init() {
	define(1262, "pg_catalog.pg_database", `oid oid, datname name =database, datdba oid, encoding int4, datlocprovider char =c,
		datistemplate bool =f, datallowconn bool =t, dathasloginevt bool =f, datconnlimit int4 =-1, datfrozenxid xid =0, datminmxid xid =0,
		dattablespace oid, datcollate text =C, datctype text =C, datlocale text =null, daticurules text =null, datcollversion text =null,
		datacl _aclitem`, func(s *Scope, r *Rows) {
		o := s.ByID(catalog.DatabaseID)
		r.Add(o.OID(), s.OwnerOf(o), utf8Encoding, defaultTablespace, s.acl(o))
	})
	define(1213, "pg_catalog.pg_tablespace", "oid oid, spcname name, spcowner oid =10, spcacl _aclitem =null, spcoptions _text =null",
		fixed([]any{defaultTablespace, "pg_default"}))
	define(2601, "pg_catalog.pg_am", "oid oid, amname name, amhandler regproc =-, amtype char",
		fixed([]any{heapMethod, "heap", "t"}, []any{streamMethod, "stream", "t"}, []any{btreeMethod, "btree", "i"}))
	define(2612, "pg_catalog.pg_language", `oid oid, lanname name, lanowner oid =10, lanispl bool =f, lanpltrusted bool, lanplcallfoid oid =0,
		laninline oid =0, lanvalidator oid =0, lanacl _aclitem =null`,
		fixed([]any{internalLanguage, "internal", false}, []any{sqlLanguage, "sql", true}))
	define(3456, "pg_catalog.pg_collation", `oid oid, collname name, collnamespace oid =11, collowner oid =10, collprovider char,
		collisdeterministic bool =t, collencoding int4 =-1, collcollate text, collctype text, colllocale text =null, collicurules text =null,
		collversion text =null`, func(_ *Scope, r *Rows) {
		for _, oid := range slices.Sorted(maps.Keys(collations)) {
			locale := either[any](oid == defaultCollation, nil, collations[oid])
			r.Add(oid, collations[oid], either(locale == nil, "d", "c"), locale, locale)
		}
	})
}
