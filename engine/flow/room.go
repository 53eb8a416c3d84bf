package flow

import "github.com/streamsql/streamsql/storage/disk"

// outwait stalls the view, wherever it is in an epoch, until a step succeeds: a check for space, or a sink's write.
// Meanwhile a reader that needs it to go further gets the error.
func (v *View) outwait(step func() error) error {
	for err := step(); err != nil; err = step() {
		if stopped := v.status.Fail(v.running, err); stopped != nil {
			return stopped
		}
	}
	v.status.Succeed()
	return nil
}

// unlessFull excuses tidying that had no room. A later checkpoint does it.
func unlessFull(err error) error {
	if disk.IsFull(err) {
		return nil
	}
	return err
}
