package flow

import "github.com/streamsql/streamsql/storage/disk"

// outwaitFullDisk stalls the view, wherever it is in an epoch, until a check for space passes.
// Meanwhile a reader that needs it to go further gets the error.
func (v *View) outwaitFullDisk(check func() error) error {
	for err := check(); err != nil; err = check() {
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
