package runtime

import (
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/vector/datetime"
)

// checkNewIndexes checks a commit's unique indexes against all rows, since more may have come after it did.
func (g *group) checkNewIndexes(c *Commit, now *catalog.Catalog) error {
	for _, change := range c.Changes {
		index := change.New
		if change.Old != nil || index.Index == nil || !index.Index.Unique || now.ByID(index.ID) == nil {
			continue
		}
		var layers []relation.Layer
		if rows := g.before.Stored(index.Owner).Rows; rows != nil {
			layers = append(layers, relation.Layer{Relation: rows, Epoch: g.before.Epoch})
		} else if g.catalog.ByID(index.Owner) == nil {
			continue // the table is the commit's own
		}
		for _, w := range slices.Concat(g.writes, c.Writes) {
			if w.Object.ID == index.Owner {
				layers = append(layers, w.Own)
			}
		}
		if err := relation.CheckIndex(now.ByID(index.Owner), index, layers, datetime.UTC); err != nil {
			return err
		}
	}
	return nil
}
