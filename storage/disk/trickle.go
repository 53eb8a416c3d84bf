package disk

import "github.com/cockroachdb/pebble/v2/vfs"

// A Trickle is a large file whose writing holds up no commit. Each write starts on its way to the disk at once,
// so that the journal's sync never queues behind the whole file, and then any waiting thread gets the core.
type Trickle struct{ vfs.File }

func (t Trickle) Write(p []byte) (int, error) {
	defer YieldCore()
	defer StartWriteback(t.Fd())
	return t.File.Write(p)
}
