package runtime

import (
	"cmp"
	"sync"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/sqlerr"
)

// observers are told of each new catalog before anyone can read its epoch.
type observers struct {
	mu     sync.Mutex
	all    map[*func(*catalog.Catalog)]bool
	latest *catalog.Catalog // nil until definitions change
}

// Observe calls a function with the latest catalog, and with each later one until stop. It holds up commits, so it must be quick.
func (r *Runtime) Observe(observe func(*catalog.Catalog)) (stop func()) {
	o := &r.observers
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.all == nil {
		o.all = map[*func(*catalog.Catalog)]bool{}
	}
	o.all[&observe] = true
	observe(cmp.Or(o.latest, r.State().Catalog))
	return func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		delete(o.all, &observe)
	}
}

func (o *observers) announce(c *catalog.Catalog) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.latest = c
	for observe := range o.all {
		tell(*observe, c)
	}
}

// tell keeps a bug in one statement's observer from the commit.
func tell(observe func(*catalog.Catalog), c *catalog.Catalog) {
	defer sqlerr.Recover(new(error)) // which logs it
	observe(c)
}
