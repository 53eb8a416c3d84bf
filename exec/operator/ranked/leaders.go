package ranked

import "github.com/streamsql/streamsql/vector"

// A Quota is how many of each partition's first rows are wanted.
type Quota struct {
	Rows     int64 // more than zero
	WithTies bool  // the peers of the last of them are wanted too; there must be keys
	// Evicted is told of each row from an earlier epoch that is pushed out, and of the position that it had then.
	Evicted func(id ID, position, copies int64)
}

// AddLeaders is Add for rows that are never retracted. It keeps no more distinct rows than the quota.
func (r *Rows) AddLeaders(b *vector.Batch, quota *Quota) {
	r.begin(b)
	for i, partition := range r.partitions {
		// A root has the abbreviation of its partition's last row.
		if root := r.roots.at(partition); root.Count >= quota.Rows && r.shorts[i] > root.short || b.Weight(i) == 0 {
			continue
		}
		row := Entry{short: r.shorts[i], Count: b.Weight(i), ID: r.admit(i)}
		if quota.WithTies {
			r.contendWithTies(partition, &row, quota)
		} else {
			r.contend(partition, &row, quota)
		}
	}
	r.close()
}

func (r *Rows) contend(partition int32, row *Entry, quota *Quota) {
	if root := r.roots.at(partition); root.Count >= quota.Rows {
		if r.compare(row, root) >= 0 {
			r.release(row.ID)
			return
		}
		if root.Count-r.arena.lastRow(root).Count+row.Count >= quota.Rows {
			r.evictLast(partition, quota)
		}
	}
	r.insert(partition, row)
}

func (r *Rows) contendWithTies(partition int32, row *Entry, quota *Quota) {
	r.insert(partition, row)
	if root := r.roots.at(partition); root.Count > quota.Rows {
		for last := r.At(partition, quota.Rows-1); r.comparePeers(root.ID, last) > 0; {
			r.evictLast(partition, quota)
		}
	}
}

func (r *Rows) evictLast(partition int32, quota *Quota) {
	r.touch(partition)
	root := r.roots.at(partition)
	last := *r.arena.lastRow(root)
	if last.Was != 0 {
		quota.Evicted(last.ID, root.Was-last.Was, last.Was)
	}
	r.arena.removeLast(root, &last)
	r.arena.collapse(root)
	r.retire(&last)
}
