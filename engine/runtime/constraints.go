package runtime

import (
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector/datetime"
)

// checkNewIndexes checks a commit's unique indexes against all rows, since more may have come after it did.
func (g *group) checkNewIndexes(c *Commit, now *catalog.Catalog) error {
	for _, change := range c.Changes {
		index := change.New
		if change.Old != nil || index.Index == nil || !index.Index.Unique || now.ByID(index.ID) == nil {
			continue
		}
		table := now.ByID(index.Owner)
		var layers []relation.Layer
		if rows := g.before.Stored(index.Owner).Rows; rows != nil {
			layers = append(layers, relation.Layer{Relation: rows.As(table), Epoch: g.before.Epoch})
		} else if g.catalog.ByID(index.Owner) == nil {
			continue // the table is the commit's own
		}
		for _, w := range slices.Concat(g.writes, c.Writes) {
			if w.Object.ID == index.Owner {
				layers = append(layers, w.Own.As(table))
			}
		}
		if err := relation.CheckIndex(table, index, layers, datetime.UTC); err != nil {
			return err
		}
	}
	return nil
}

// An Examined is a relation whose rows, as of an epoch, a transaction made or found fit for a new column.
type Examined struct {
	ID    catalog.ID
	Epoch storage.Epoch
}

// checkExamined refuses a new column if rows have come that nobody has made fit for it.
func (g *group) checkExamined(c *Commit) error {
	for _, examined := range c.Examined {
		changed := slices.ContainsFunc(g.writes, func(w *Write) bool { return w.Object.ID == examined.ID })
		if rows := g.before.Stored(examined.ID).Rows; rows != nil {
			last, _ := rows.Log.Latest()
			changed = changed || last > examined.Epoch
		}
		if changed {
			return relation.ErrConflict
		}
	}
	return nil
}
