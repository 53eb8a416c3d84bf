package catalog

import "time"

// A ChangeRetention bounds the changes that a relation keeps for subscribers once nothing else needs them.
type ChangeRetention struct {
	Age   time.Duration
	Bytes int64
}

// DefaultChangeRetention holds for a relation that was given none.
var DefaultChangeRetention = ChangeRetention{Age: 24 * time.Hour, Bytes: 1 << 30}

// KeepsChanges returns the relation's change_retention.
func (o *Object) KeepsChanges() ChangeRetention {
	if o.ChangeRetention == nil {
		return DefaultChangeRetention
	}
	return *o.ChangeRetention
}
