package write

import (
	"cmp"
	"errors"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

var errAffectedTwice = sqlerr.New(pgerrcode.CardinalityViolation, "ON CONFLICT DO UPDATE command cannot affect row a second time").
	WithHint("Ensure that no rows proposed for insertion within the same command have duplicate constrained values.")

// An upsert is an INSERT with ON CONFLICT. It inserts rows as they are proposed, and updates at the end.
type upsert struct {
	*rowChange
	arbiters []*arbiter
	// followed says, for each proposed row, whether a later one met the same existing row.
	followed []bool
	// places has the place among the proposed rows of each that changed something.
	places []int64
}

// An arbiter is a unique key, and what is known of each value of it that has been proposed.
type arbiter struct {
	key      []int
	values   *keytable.Table
	uses     []keyUse
	existing *vector.Batch
	ids      []int32 // of the values in the batch at hand; Absent for one with a NULL
}

type keyUse struct {
	exists, inserted, met bool
	row                   int32 // in existing
	place                 int   // of the last proposed row that met it
}

func (c *rowChange) upsert() error {
	u, kinds := &upsert{rowChange: c}, vector.Kinds(c.object.Shape())
	for _, key := range c.plan.Conflict.Arbiters {
		existing := vector.NewBatch(kinds)
		keyKinds := new(existing.With(existing.Pick(key, nil))).Kinds()
		u.arbiters = append(u.arbiters, &arbiter{key: key, values: keytable.New(keyKinds), existing: existing})
	}
	c.upserts = true
	if err := c.Produce(c.plan.Rows, u.propose); err != nil {
		return err
	}
	if update := c.plan.Conflict.Update; update != nil && update.Input.Len > 0 {
		return u.update()
	}
	return nil
}

func (u *upsert) propose(given *vector.Batch) error {
	b, err := u.complete(given)
	for i := 0; err == nil && i < len(u.arbiters); i++ {
		err = u.arbiters[i].learn(b, u.layers())
	}
	if err != nil {
		return err
	}
	var free []int32
	for row := range int32(b.Len) {
		place := len(u.followed)
		u.followed = append(u.followed, false)
		if !slices.ContainsFunc(u.arbiters, func(a *arbiter) bool { return a.refuses(row) }) {
			free, u.places = append(free, row), append(u.places, int64(place))
			for _, a := range u.arbiters {
				a.admit(row)
			}
		} else if u.plan.Conflict.Update != nil {
			if err := u.postpone(b, row, place); err != nil {
				return err
			}
		}
	}
	inserted := new(vector.Batch)
	inserted.Gather(b, free)
	u.count(inserted)
	return u.add(inserted)
}

// learn numbers the keys of proposed rows, and finds the existing rows that have those which are new to it.
func (a *arbiter) learn(b *vector.Batch, layers []relation.Layer) error {
	a.ids = a.values.Insert(b.Pick(a.key, nil), b.Len, a.ids)
	var unknown []int32
	for row, id := range a.ids {
		if relation.HasNull(b, a.key, row) {
			a.ids[row] = keytable.Absent
		} else if int(id) >= len(a.uses) {
			unknown = append(unknown, int32(row))
		}
	}
	a.uses = append(a.uses, make([]keyUse, a.values.Len()-len(a.uses))...)
	chunks, err := relation.Find(a.key, b, unknown, layers)
	if err != nil {
		return err
	}
	for _, chunk := range chunks {
		found, err := chunk.Read()
		if err != nil {
			return err
		}
		for row, id := range a.values.Find(found.Pick(a.key, nil), found.Len, nil) {
			if id != keytable.Absent && !a.uses[id].exists {
				a.uses[id].exists, a.uses[id].row = true, int32(a.existing.Len)
				a.existing.Append(found, []int32{int32(row)})
			}
		}
	}
	return nil
}

func (a *arbiter) refuses(row int32) bool {
	id := a.ids[row]
	return id != keytable.Absent && (a.uses[id].exists || a.uses[id].inserted)
}

func (a *arbiter) admit(row int32) {
	if id := a.ids[row]; id != keytable.Absent {
		a.uses[id].inserted = true
	}
}

// postpone gives DO UPDATE a proposed row, beside the one that it conflicts with.
func (u *upsert) postpone(b *vector.Batch, row int32, place int) error {
	a, input := u.arbiters[0], u.plan.Conflict.Update.Input
	use := &a.uses[a.ids[row]]
	if use.inserted {
		return errAffectedTwice
	}
	if use.met {
		u.followed[use.place] = true
	}
	use.met, use.place = true, place
	width := len(b.Columns)
	for i := range width {
		input.Columns[i].AppendRow(a.existing.Columns[i], int(use.row))
		input.Columns[width+i].AppendRow(b.Columns[i], int(row))
	}
	input.Columns[2*width].AppendWord(int64(place))
	input.Len++
	return nil
}

func (u *upsert) update() error {
	conflict := u.plan.Conflict
	updated, err := newCompleter(u.Statement, conflict.Target)
	if err != nil {
		return err
	}
	err = u.Produce(conflict.Update.Query, func(b *vector.Batch) error {
		old, b := cut(b, len(u.object.Columns))
		given, b := cut(b, len(conflict.Target.Given))
		places := b.Columns[0].Words
		if slices.ContainsFunc(places, func(place int64) bool { return u.followed[place] }) {
			return errAffectedTwice
		}
		rows, err := updated.complete(given)
		if err != nil {
			return err
		}
		u.places = append(u.places, places...)
		u.count(rows)
		return errors.Join(u.retract(old), u.add(rows))
	})
	if err == nil && u.plan.Returning != nil {
		u.restoreOrder(u.plan.Returning.Input)
	}
	return err
}

// restoreOrder puts the changed rows in the order in which they were proposed, which clients rely on.
func (u *upsert) restoreOrder(changed *vector.Batch) {
	order := slices.Clone(vector.Identity(changed.Len))
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(u.places[a], u.places[b]) })
	changed.Gather(changed.Clone(), order)
}
