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

// Downstream returns the materialized views and sinks that run on an object, directly or through views and functions,
// each after those that it reads. others are the other objects that name any flow among all these.
func (c *Catalog) Downstream(id ID) (flows, others []*Object) {
	seen := map[ID]bool{}
	for queue := []ID{id}; len(queue) > 0; queue = queue[1:] {
		for _, o := range c.Dependents(queue[0]) {
			if o.Plan == nil && c.ByID(queue[0]).Plan != nil && !slices.Contains(others, o) {
				others = append(others, o)
			}
			if seen[o.ID] || o.Plan == nil && !o.isInlined() {
				continue
			}
			if seen[o.ID], queue = true, append(queue, o.ID); o.Plan != nil {
				flows = append(flows, o)
			}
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
