package catalog

import "sync"

// Derived returns what compute gives, which is worked out once for each key and version of the catalog.
// It may not depend on the search path.
func Derived[T any](c *Catalog, key any, compute func() T) T {
	if c.derived == nil {
		return compute()
	}
	once, known := c.derived.Load(key)
	if !known {
		once, _ = c.derived.LoadOrStore(key, sync.OnceValue(compute))
	}
	return once.(func() T)()
}
