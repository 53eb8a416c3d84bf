package plan

import "slices"

// Stamps are what the Scan of a stream adds after its columns, in this order.
type Stamps struct {
	// Proctime is the clock when the engine took the row.
	Proctime bool `json:",omitempty"`
	// Arrival is an Int8 that grows from row to row.
	Arrival bool `json:",omitempty"`
	// ByClock makes the clock the scan's watermark, in place of the stream's own.
	ByClock bool `json:",omitempty"`
}

// ClearLate passes rows on as if none were late.
type ClearLate struct{ isOp }

// Endless is an input with no rows that never ends. It keeps going an operator that outlives its other input.
type Endless struct{ isOp }

// During shows each row for as long as the clock meets all of Bounds.
type During struct {
	isOp
	Bounds []Bound
}

// A Bound is met from the timestamptz in Column on or, with Until, before it. After moves that a microsecond later.
// NULL is never met.
type Bound struct {
	Column int
	Until  bool `json:",omitempty"`
	After  bool `json:",omitempty"`
}

// Hold sums changes, and gives the sum when the graph's Triggers say so or its inputs end.
type Hold struct{ isOp }

// Triggers say when a graph's Hold gives its changes, and when its Aggregates that reset do.
// With only a Reset, it gives them at the end of each epoch that has brought rows.
type Triggers struct {
	Emit  Trigger `json:",omitzero"`
	Reset Trigger `json:",omitzero"`
}

// A Trigger fires Every so many microseconds, counted from 1970 in the graph's zone, or else at the end of each epoch
// in which the stream Signal has a row. The zero Trigger never does.
type Trigger struct {
	Every  int64  `json:",omitempty"`
	Signal uint64 `json:",omitempty"`
	// Months, unless zero, has it fire every so many by the calendar. Every is then their average length.
	Months int32 `json:",omitempty"`
}

// Signals returns the streams that fire the triggers.
func (t Triggers) Signals() []uint64 {
	return slices.DeleteFunc([]uint64{t.Emit.Signal, t.Reset.Signal}, func(id uint64) bool { return id == 0 })
}

// ReadsClock reports whether the passing of time alone can change what the graph gives.
func (g *Graph) ReadsClock() bool {
	return g.Emit.Every+g.Reset.Every > 0 || g.Forgets() || slices.ContainsFunc(g.Nodes, func(n Node) bool {
		scan, isScan := n.Op.(*Scan)
		_, isDuring := n.Op.(*During)
		return isDuring || isScan && scan.Proctime
	})
}
