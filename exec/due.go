package exec

import "github.com/streamsql/streamsql/window"

// A Punctual operator is a Timed one that knows when it next has something to give. Any other is left until its Deadline.
type Punctual interface {
	// Due is the least watermark at which it may emit without more rows, or window.End.
	Due() int64
}

// An Alarmed operator has changes to give as the clock moves.
type Alarmed interface {
	// Alarm is the time of the next one, or window.End.
	Alarm() int64
}

// Rouse has a node advanced in the next step, even if it gets no rows and its inputs do not move.
func (d *Dataflow) Rouse(node int) { d.nodes[node].roused = true }

// Alarm is the earliest of the operators' alarms.
func (d *Dataflow) Alarm() int64 {
	alarm := int64(window.End)
	for i := range d.nodes {
		for _, t := range d.nodes[i].tasks {
			if op, ok := t.op.(Alarmed); ok {
				alarm = min(alarm, op.Alarm())
			}
		}
	}
	return alarm
}

// Due is the least watermark, later than after, that an operator is waiting for, or window.End.
// lags is as for Deadline.
func (d *Dataflow) Due(lags map[int]int64, after int64) (int64, error) {
	due := int64(window.End)
	err := d.eachTimed(lags, func(op Timed, lag int64) (err error) {
		var own int64
		if punctual, ok := op.(Punctual); ok {
			own = punctual.Due()
		} else {
			own, err = op.Deadline(window.End)
		}
		if own != window.Start && own != window.End && own+lag > after {
			due = min(due, own+lag)
		}
		return err
	})
	return due, err
}
