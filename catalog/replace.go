package catalog

import (
	"cmp"
	"maps"
	"slices"
)

// StandIns returns the views and sinks that are being built to replace others, oldest first.
func (c *Catalog) StandIns() []*Object {
	return c.where(func(o *Object) bool { return o.Replaces != 0 })
}

// StandIn returns the object as it is while it catches up with one that it is to replace.
func (o *Object) StandIn(replaces ID) *Object {
	standIn := *o
	standIn.Replaces, standIn.Needs = replaces, o.Plan.Relations()
	return &standIn
}

// Downstream returns the materialized views and sinks that follow a relation, each after those that it reads,
// and the other objects that name it or them.
func (c *Catalog) Downstream(id ID) (flows, others []*Object) {
	seen := map[ID]bool{}
	for queue := []ID{id}; len(queue) > 0; queue = queue[1:] {
		for _, o := range c.Dependents(queue[0]) {
			switch {
			case seen[o.ID]:
			case o.Plan != nil:
				flows, queue = append(flows, o), append(queue, o.ID)
			default:
				others = append(others, o)
			}
			seen[o.ID] = true
		}
	}
	slices.SortFunc(flows, func(a, b *Object) int { return cmp.Compare(a.ID, b.ID) })
	return flows, others
}

// Redirected returns a draft of the object in which each ID that has a successor, its own too, is that one.
func (o *Object) Redirected(successors map[ID]ID) *Object {
	follow := func(id ID) ID { return cmp.Or(successors[id], id) }
	next := o.Draft()
	next.ID, next.Owner, next.Names = follow(o.ID), follow(o.Owner), maps.Clone(o.Names)
	for i, id := range o.Needs {
		next.Needs[i] = follow(id)
	}
	for name, binding := range o.Names {
		binding.ID = follow(binding.ID)
		next.Names[name] = binding
	}
	return next
}
