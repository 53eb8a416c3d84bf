package feed

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// none is the version of a key that has no row.
const none = -1

// upsert stages what a change's rows come to, key by key.
func (t *transaction) upsert(change exec.Change) error {
	rows, key := change.Rows, t.Object.PrimaryKey
	keyColumns := rows.With(rows.Pick(key, nil))
	keys := keytable.New(keyColumns.Kinds())
	ids := keys.Insert(keyColumns.Columns, rows.Len, nil)
	versions, before, err := t.present(rows, keys)
	if err != nil {
		return err
	}
	after, deleted := slices.Clone(before), int32(none)
	for row, id := range ids {
		if rows.Weight(row) < 0 {
			deleted, after[id] = after[id], none
			continue
		}
		old := after[id]
		if old == none {
			old = deleted
		}
		after[id], deleted = int32(versions.Len), none
		if err := t.appendVersion(versions, change, row, old); err != nil {
			return err
		}
	}
	return t.stageDifference(versions, before, after)
}

// present returns the rows that the table has for some keys, and which of them each key has.
func (t *transaction) present(rows *vector.Batch, keys *keytable.Table) (found *vector.Batch, byKey []int32, err error) {
	key := t.Object.PrimaryKey
	found, byKey = vector.NewBatch(t.own.Kinds), slices.Repeat([]int32{none}, keys.Len())
	whole := slices.DeleteFunc(slices.Clone(vector.Identity(rows.Len)), func(row int32) bool { return relation.HasNull(rows, key, int(row)) })
	err = t.read(func(layers []relation.Layer) ([]relation.Chunk, error) {
		return relation.Find(key, rows, whole, layers)
	},
		func(b *vector.Batch) error {
			var wanted []int32
			for row, id := range keys.Find(b.Pick(key, nil), b.Len, nil) {
				if id != keytable.Absent {
					byKey[id], wanted = int32(found.Len+len(wanted)), append(wanted, int32(row))
				}
			}
			found.Append(b, wanted)
			return nil
		})
	return found, byKey, err
}

// appendVersion adds a row of a change, with its unchanged values from an earlier version.
func (t *transaction) appendVersion(versions *vector.Batch, change exec.Change, row int, old int32) error {
	for i, column := range versions.Columns {
		switch {
		case change.Unchanged == nil || !change.Unchanged[i].Has(row):
			column.AppendRow(change.Rows.Columns[i], row)
		case old == none:
			return sqlerr.New(pgerrcode.DataException, "a change to %s keeps the %q of a row that is not there", t.Object, t.Object.Columns[i].Name)
		default:
			column.AppendRow(column, int(old))
		}
	}
	versions.Len++
	return nil
}

func (t *transaction) stageDifference(versions *vector.Batch, before, after []int32) error {
	isNone := func(version int32) bool { return version == none }
	var retracted, added vector.Batch
	retracted.Gather(versions, slices.DeleteFunc(before, isNone))
	added.Gather(versions, slices.DeleteFunc(after, isNone))
	if err := relation.CheckColumns(t.Object, &added); err != nil {
		return err
	}
	if err := t.retract(&retracted); err != nil {
		return err
	}
	return t.staged.Write(&added)
}
