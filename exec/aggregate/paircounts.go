package aggregate

import (
	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/vector"
)

// pairCounts counts pairs of a group and a key. All groups share one table, so that a batch is probed at once
// and a small group costs no table of its own.
type pairCounts struct {
	pairs  *keytable.Table
	counts []int64
	live   int // how many counts are not zero

	heads perGroup[int32] // each group's latest pair, plus one
	next  []int32         // each pair's predecessor in its group, plus one
	ids   []int32
}

func newPairCounts(key vector.Kind) pairCounts {
	return pairCounts{pairs: keytable.New([]vector.Kind{vector.Int8, key})}
}

func (p *pairCounts) keys() *vector.Vector { return p.pairs.Keys.Columns[1] }

// find returns the number of each row's pair, and adds those that are new with a count of zero.
func (p *pairCounts) find(rows *vector.Batch) []int32 {
	p.ids = p.pairs.Insert(rows.Columns, rows.Len, p.ids)
	p.link()
	return p.ids
}

func (p *pairCounts) link() {
	for _, group := range p.pairs.Keys.Columns[0].Words[len(p.next):] {
		p.next, p.counts = append(p.next, p.heads.of[group]), append(p.counts, 0)
		p.heads.of[group] = int32(len(p.next))
	}
}

func (p *pairCounts) set(pair int32, count int64) {
	p.live += int(vector.BoolWord(count != 0) - vector.BoolWord(p.counts[pair] != 0))
	p.counts[pair] = count
}

// each visits a group's pairs whose count is not zero.
func (p *pairCounts) each(group int32, visit func(pair int32)) {
	for pair := p.heads.of[group] - 1; pair >= 0; pair = p.next[pair] - 1 {
		if p.counts[pair] != 0 {
			visit(pair)
		}
	}
}

func (p *pairCounts) resize(groups int) {
	if groups == 0 {
		p.pairs.Reset()
		p.counts, p.next, p.live = p.counts[:0], p.next[:0], 0
	}
	p.heads.Resize(groups)
}

// compact drops the pairs that count nothing, if they are most.
func (p *pairCounts) compact() {
	if len(p.counts) <= 2*p.live+vector.BatchRows {
		return
	}
	var kept []int32
	var counts []int64
	for pair, count := range p.counts {
		if count != 0 {
			kept, counts = append(kept, int32(pair)), append(counts, count)
		}
	}
	p.pairs.Retain(kept)
	clear(p.heads.of)
	p.counts, p.next = nil, nil
	p.link()
	p.counts = counts
}
