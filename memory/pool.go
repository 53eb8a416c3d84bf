package memory

import (
	"sync"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// A Pool is the share of a budget that gauges draw on. It is safe for concurrent use.
type Pool struct {
	budget Budget

	mu             sync.Mutex
	movable, fixed int64
	accounts       map[*account]struct{}
}

// NewPool returns a pool with nothing in use.
func NewPool(budget Budget) *Pool { return &Pool{budget: budget, accounts: map[*account]struct{}{}} }

// Limit is how many bytes may be held.
func (p *Pool) Limit() int64 { return p.budget.Held() }

// Used is how many bytes were held when their gauges last measured them.
func (p *Pool) Used() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.movable + p.fixed
}

// set records what an account holds, and reports whether it may.
func (p *Pool) set(a *account, bytes int64, movable bool) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	grew := bytes > a.bytes
	*p.total(a) -= a.bytes
	if bytes < a.bytes || !movable {
		a.pressed.Store(false)
	}
	a.bytes, a.movable = bytes, movable
	*p.total(a) += bytes
	if p.accounts[a] = struct{}{}; bytes == 0 {
		delete(p.accounts, a)
	}
	if !grew || p.movable+p.fixed <= p.Limit() {
		return true
	}
	p.press()
	return movable || p.fixed <= max(p.budget, Least).Held() || bytes < p.largest(func(a *account) bool { return !a.movable })/2
}

func (p *Pool) total(a *account) *int64 {
	if a.movable {
		return &p.movable
	}
	return &p.fixed
}

// press asks the largest movable accounts to shrink. If those that were asked before are slow, it asks the next.
func (p *Pool) press() {
	urgent := p.movable+p.fixed > p.Limit()+p.Limit()/8
	largest := p.largest(func(a *account) bool { return a.movable && (!urgent || !a.pressed.Load()) })
	for a := range p.accounts {
		if a.movable && a.bytes >= max(largest/2, p.Limit()/64) && !a.pressed.Swap(true) && a.wake != nil {
			a.wake()
		}
	}
}

func (p *Pool) largest(among func(*account) bool) (bytes int64) {
	for a := range p.accounts {
		if among(a) {
			bytes = max(bytes, a.bytes)
		}
	}
	return bytes
}

func (p *Pool) errExhausted(holder string, bytes int64) error {
	return sqlerr.New(pgerrcode.OutOfMemory, "out of memory").
		WithDetail("%s holds %s that cannot move to disk, and a memory budget of %s allows %s of that in all.",
			holder, humanize.IBytes(uint64(bytes)), humanize.IBytes(uint64(p.budget)), humanize.IBytes(uint64(p.Limit()))).
		WithHint("Raise --memory, or divide the work by more keys or shorter times. EXPLAIN shows what each operator keeps.")
}
