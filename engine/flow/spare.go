package flow

import "github.com/streamsql/streamsql/vector"

// mostSpareRows keeps a spare dataflow from holding on to large buffers.
const mostSpareRows = 256

// A Spare holds a small snapshot's dataflow for the next run of its graph: making one costs more than running it.
type Spare struct {
	idle, lent *driver
	output     func(*vector.Batch) error // of the run at hand
}

func (s *Snapshot) driver(inputs []snapshotInput, workers int) (d *driver, err error) {
	spare := s.Spare
	if spare == nil || !areFew(inputs) {
		return s.newDriver(workers, s.Output)
	}
	if d = spare.idle; d == nil {
		d, err = s.newDriver(workers, func(b *vector.Batch) error { return spare.output(b) })
	}
	spare.idle, spare.lent, spare.output = nil, d, s.Output
	return d, err
}

// takeBack follows a run that had no error. s may be nil.
func (s *Spare) takeBack(d *driver) {
	if s == nil || d != s.lent {
		return
	}
	if s.lent, s.output = nil, nil; d.dataflow.Restart() {
		s.idle = d
	}
}

func areFew(inputs []snapshotInput) bool {
	rows := 0
	for _, input := range inputs {
		for _, chunk := range input.chunks {
			rows += chunk.Len
		}
		if input.source != nil || rows > mostSpareRows {
			return false
		}
	}
	return true
}
