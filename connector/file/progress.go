package file

import "sync"

// A Meter adds up the sizes of the files that are being read, and how much of them has been. It may be nil.
type Meter struct {
	mu          sync.Mutex
	done, total int64
}

// Read returns both, in bytes.
func (m *Meter) Read() (done, total int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.done, m.total
}

// progress is one source's share of a meter.
type progress struct {
	meter       *Meter
	done, total int64
}

func (p *progress) change(change func()) {
	if m := p.meter; m != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.done, m.total = m.done-p.done, m.total-p.total
		change()
		m.done, m.total = m.done+p.done, m.total+p.total
	}
}

func (p *progress) expect(size int64)  { p.change(func() { p.total = size }) }
func (p *progress) advance(size int64) { p.change(func() { p.done = min(p.done+size, p.total) }) }
func (p *progress) withdraw()          { p.change(func() { p.done, p.total = 0, 0 }) }
