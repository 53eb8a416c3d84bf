package pgcdc

import (
	"slices"

	"github.com/jackc/pglogrepl"

	"github.com/streamsql/streamsql/exec"
)

// A decoder turns pgoutput's messages about rows into changes. A partition's rows come as the table's own.
type decoder struct {
	*feed
	places  []int           // of the declared columns in a tuple
	keyless map[uint32]bool // the table or partitions whose replica identity lacks the key
	values  [][]byte
}

func newDecoder(f *feed) *decoder {
	return &decoder{feed: f, places: make([]int, len(f.Columns)), keyless: map[uint32]bool{}, values: make([][]byte, len(f.Columns))}
}

func (d *decoder) decode(message pglogrepl.Message) error {
	switch m := message.(type) {
	case *pglogrepl.RelationMessage:
		return d.describe(m)
	case *pglogrepl.InsertMessage:
		if d.isTable(m.RelationID) {
			return d.put(m.Tuple, nil)
		}
	case *pglogrepl.UpdateMessage:
		if !d.isTable(m.RelationID) {
			return nil
		}
		if err := d.remove(m.OldTuple); err != nil {
			return err
		}
		return d.put(m.NewTuple, m.OldTuple)
	case *pglogrepl.DeleteMessage:
		if d.isTable(m.RelationID) {
			return d.remove(m.OldTuple)
		}
	case *pglogrepl.TruncateMessage:
		if slices.ContainsFunc(m.RelationIDs, d.isTable) {
			d.changes.reset()
			d.changes.Truncate = true
		}
	}
	return nil
}

// isTable is false of a partition, and of a table that someone has added to the publication.
func (d *decoder) isTable(oid uint32) bool { return oid == d.table.members[0] }

// describe takes the layout of the tuples that follow. A partition's message comes too, but only its identity counts.
func (d *decoder) describe(m *pglogrepl.RelationMessage) error {
	const inIdentity = 1
	var names, identity []string
	for _, c := range m.Columns {
		if names = append(names, c.Name); c.Flags&inIdentity != 0 {
			identity = append(identity, c.Name)
		}
	}
	isTable := d.isTable(m.RelationID)
	d.strayed = d.strayed || !slices.Contains(d.table.members, m.RelationID)
	if isTable && d.table.partitioned || containsAll(identity, d.keyNames()) {
		delete(d.keyless, m.RelationID)
	} else {
		d.keyless[m.RelationID] = true
	}
	for i := 0; isTable && i < len(d.places); i++ {
		if d.places[i] = slices.Index(names, d.Columns[i].Name); d.places[i] < 0 {
			return errNoColumn(d.table.Name, d.Columns[i].Name)
		}
	}
	return nil
}

// remove takes an old row. That of an update is nil if its identity has not changed.
func (d *decoder) remove(old *pglogrepl.TupleData) error {
	if len(d.keyless) > 0 {
		return exec.Gone("a row of %s was changed while its replica identity did not have the primary key", d.table.Name).WithHint(recreateHint)
	}
	if old == nil {
		return nil
	}
	clear(d.values)
	for _, i := range d.Key {
		d.values[i] = old.Columns[d.places[i]].Data
	}
	return d.changes.add(d.values, -1)
}

// put takes a new row, which lacks any large value that an update has not changed. The old one has it if it is in the identity.
func (d *decoder) put(row, old *pglogrepl.TupleData) error {
	for i, place := range d.places {
		value := row.Columns[place]
		if value.DataType == pglogrepl.TupleDataTypeToast && old != nil && old.Columns[place].DataType == pglogrepl.TupleDataTypeText {
			value = old.Columns[place]
		}
		if d.values[i] = value.Data; value.DataType == pglogrepl.TupleDataTypeToast {
			d.changes.Unchanged[i].Add(d.changes.Rows.Len)
		}
	}
	return d.changes.add(d.values, 1)
}
