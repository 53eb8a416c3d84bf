package simulation

import (
	"runtime"
	"slices"
	"sync"
	"time"
)

func (w *world) setUp() {
	w.define("CREATE STREAM IF NOT EXISTS tick (n int)")
	w.createTable(false)
	w.createTable(true)
	for range w.rand.IntN(3) {
		w.createTable(w.rand.IntN(3) == 0)
	}
	for range 2 + w.rand.IntN(3) {
		w.alongside(w.createView())
	}
	w.subscribe()
}

func (w *world) step() {
	if w.disk.cut.Load() {
		w.restart()
	}
	switch n := w.rand.IntN(100); {
	case n < 40:
		w.write(nil, w.transaction(w.someTables(1+w.rand.IntN(2))))
	case n < 48:
		w.alongside(w.audit())
	case n < 62:
		w.alongside(pick(w.rand, w.createView, w.createView, w.replaceView, w.replaceView, w.dropView, w.createIndex, w.addColumn)())
	case n < 63:
		w.renewTable()
	case n < 67:
		w.signal()
	case n < 72:
		w.subscribe()
	case n < 76:
		w.clock.Advance(time.Duration(w.rand.IntN(20_000)) * time.Millisecond)
	case n < 88:
		w.arm(drawFault(w.rand))
	case n < 91:
		w.cutPower()
	case n < 93:
		w.restart()
	case n < 94:
		pick(w.rand, runtime.GC, runtime.GC, runtime.GC, w.chatter)() // a collection is what frees blocks and runs
	default:
		w.check()
	}
}

func (w *world) cutPower() {
	w.disk.Exit()
	w.restart()
}

func (w *world) someTables(n int) []*table {
	tables := slices.Clone(w.tables)
	w.rand.Shuffle(len(tables), func(i, j int) { tables[i], tables[j] = tables[j], tables[i] })
	return tables[:n]
}

// An errand runs while others write. It returns what is left to do once they have all ended.
type errand func() (finish func())

// alongside runs an errand while up to two tables are written, each by a session of its own.
func (w *world) alongside(e errand) {
	var transactions []*transaction
	for _, t := range w.someTables(w.rand.IntN(3)) {
		transactions = append(transactions, w.transaction([]*table{t}))
	}
	w.write(e, transactions...)
}

// write runs some transactions and any errand at once, and sees each of them through.
func (w *world) write(e errand, transactions ...*transaction) {
	var running sync.WaitGroup
	for _, tx := range transactions {
		for _, s := range tx.statements {
			w.note("%.200s", s.sql)
		}
		running.Go(func() { w.attempt(tx) })
	}
	finish := func() {}
	if e != nil {
		finish = e()
	}
	running.Wait()
	for _, tx := range transactions {
		w.settle(tx)
	}
	finish()
}

// chatter makes enough small commits for logs to merge them, and for the journal to go on in a spare file.
func (w *world) chatter() {
	t, at, f := pick(w.rand, w.tables...), 250+w.rand.IntN(30), drawFault(w.rand)
	for i := range 300 {
		if i == at {
			w.arm(f)
		}
		tx := newTransaction([]*table{t})
		w.insertRows(tx, t, w.newRows(t, 1))
		w.write(nil, tx)
	}
}
