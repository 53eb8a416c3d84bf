package pgcdc

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pglogrepl"
	"github.com/zeebo/xxh3"

	"github.com/streamsql/streamsql/connector/pgpeer"
	"github.com/streamsql/streamsql/sqlerr"
)

// A table is the upstream one, as last seen.
type table struct {
	pgpeer.Relation
	partitioned bool
	members     []uint32      // its own OID, and then those of its partitions
	shape       uint64        // changes with any DDL that may change the declared columns' values unseen
	published   string        // the publication's version, or empty if there is none
	end         pglogrepl.LSN // of the server's log
}

// differsFrom reports whether changes may have gone unsent since it had a shape and a publication. One that is gone is for checkSlot.
func (t table) differsFrom(shape uint64, published string) bool {
	return t.shape != shape || t.published != published && t.published != ""
}

// A part is the table or one of its descendants.
type part struct {
	OID, File  uint32
	Attached   string // the transaction that made it a partition
	Name       string
	Kind       string
	IsLogged   bool
	IsChild    bool // by inheritance, and not as a partition
	IsFull     bool // its replica identity
	Identity   []string
	UniqueKeys [][]string
	Columns    map[string]column
}

type column struct {
	Version   string // the transaction that last altered it
	Generated string
}

// The values of relkind and attgenerated that matter here.
const (
	plainTable       = "r"
	partitionedTable = "p"
	virtualColumn    = "v"
)

// family lists the table whose OID is given and its descendants, and takes no lock on them.
const family = `WITH RECURSIVE family (id) AS (SELECT %s::oid UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = id)`

// partsQuery puts the table itself first. A deferrable index does not count, as a key may repeat inside a transaction.
var partsQuery = fmt.Sprintf(family, "$1") + `
	SELECT pg_current_wal_lsn(), json_agg(json_build_object(
		'OID', id::bigint, 'File', relfilenode::bigint, 'Name', format('%s.%I', relnamespace::regnamespace, relname), 'Kind', relkind,
		'IsLogged', relpersistence = 'p', 'IsChild', id <> $1 AND NOT relispartition, 'IsFull', relreplident = 'f',
		'Attached', (SELECT min(xmin::text) FROM pg_inherits WHERE inhrelid = id), 'Identity', identity, 'UniqueKeys', keys,
		'Columns', (SELECT json_object_agg(attname, json_build_object('Version', a.xmin::text, 'Generated', attgenerated))
			FROM pg_attribute AS a WHERE attrelid = id AND attnum > 0 AND NOT attisdropped)
	) ORDER BY id <> $1, id)
	FROM family JOIN pg_class ON oid = id, LATERAL (
		SELECT json_agg(names) AS keys,
			json_agg(names) FILTER (WHERE relreplident = 'd' AND indisprimary OR relreplident = 'i' AND indisreplident) -> 0 AS identity
		FROM pg_index, LATERAL (SELECT json_agg(attname) AS names FROM pg_attribute WHERE attrelid = id AND attnum = ANY (indkey[:indnkeyatts - 1])) AS key
		WHERE indrelid = id AND indisunique AND indimmediate AND indisvalid AND indpred IS NULL AND indexprs IS NULL
	) AS indexes`

// inspect refuses a table that could not be followed exactly, or whose writers would fail once it was published.
func (f *feed) inspect(ctx context.Context) (t table, err error) {
	if t.Relation, err = f.control.Find(ctx, f.peer.Table); err != nil {
		return t, err
	}
	rows, err := f.control.Query(ctx, partsQuery, t.OID)
	if err != nil {
		return t, err
	}
	var parts []part
	if json.Unmarshal([]byte(rows[0][1]), &parts) != nil {
		return t, errAltered(t)
	}
	for _, p := range parts {
		if err := f.checkPart(p); err != nil {
			return t, err
		}
		t.members = append(t.members, p.OID)
	}
	t.partitioned, t.shape = parts[0].Kind == partitionedTable, f.shapeOf(parts)
	if t.published, err = f.publicationVersion(ctx); err != nil {
		return t, err
	}
	t.end, err = pglogrepl.ParseLSN(rows[0][0])
	return t, err
}

// shapeOf leaves out the table's own file, as the stream does tell of its truncation.
func (f *feed) shapeOf(parts []part) uint64 {
	text := fmt.Append(nil, parts[0].OID)
	for _, declared := range f.Columns {
		text = fmt.Append(text, " ", parts[0].Columns[declared.Name].Version)
	}
	for _, p := range parts[1:] {
		text = fmt.Append(text, " ", p.OID, p.File, " ", p.Attached)
	}
	return xxh3.Hash(text)
}

func (f *feed) checkPart(p part) error {
	switch {
	case p.Kind != plainTable && p.Kind != partitionedTable || !p.IsLogged:
		return sqlerr.New(pgerrcode.WrongObjectType, "%s in PostgreSQL is not a table whose changes are logged", p.Name)
	case p.IsChild:
		return sqlerr.Unsupported("change capture from a table that another inherits from").WithDetail("%s does.", p.Name)
	}
	for _, declared := range f.Columns {
		switch c, exists := p.Columns[declared.Name]; {
		case !exists:
			return errNoColumn(p.Name, declared.Name).Suggest(declared.Name, slices.Sorted(maps.Keys(p.Columns)))
		case c.Generated == virtualColumn || c.Generated != "" && f.version() < sendsGenerated:
			return sqlerr.New(pgerrcode.FeatureNotSupported, "PostgreSQL does not send generated column %q of %s", declared.Name, p.Name).WithHint("Compute it in a view.")
		}
	}
	if p.Kind == partitionedTable {
		return nil
	}
	return f.checkKey(p)
}

func errNoColumn(table, name string) *sqlerr.Error {
	return sqlerr.New(pgerrcode.UndefinedColumn, "column %q of %s does not exist in PostgreSQL", name, table)
}

// checkKey wants the declared key to be unique upstream, and to come with each update and deletion.
func (f *feed) checkKey(p part) error {
	key := f.keyNames()
	refuse := func(problem string) *sqlerr.Error {
		return sqlerr.New(pgerrcode.InvalidObjectDefinition, problem, p.Name, strings.Join(key, ", "))
	}
	hasVirtual := slices.ContainsFunc(slices.Collect(maps.Values(p.Columns)), func(c column) bool { return c.Generated == virtualColumn })
	switch {
	case !slices.ContainsFunc(p.UniqueKeys, func(unique []string) bool { return containsAll(key, unique) }):
		return refuse("%s in PostgreSQL has no unique index on the primary key (%s)").
			WithHint("Declare the key that it has there, or give it one that is not deferrable.")
	case p.IsFull && hasVirtual:
		return refuse("%s in PostgreSQL needs a replica identity of just (%s)").
			WithDetail("With REPLICA IDENTITY FULL and a virtual column, PostgreSQL refuses updates to a published table.")
	case !p.IsFull && !containsAll(p.Identity, key):
		return refuse("the replica identity of %s in PostgreSQL does not have the primary key (%s)").
			WithDetail("Updates and deletions would not say which row they change.").
			WithHint("Run ALTER TABLE %s REPLICA IDENTITY FULL there, or USING INDEX with the key's index.", p.Name)
	}
	return nil
}

func (f *feed) keyNames() (names []string) {
	for _, position := range f.Key {
		names = append(names, f.Columns[position].Name)
	}
	return names
}

func containsAll(names, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(names, name) })
}
