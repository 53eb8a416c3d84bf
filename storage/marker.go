package storage

import (
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/streamsql/streamsql/storage/disk"
)

// markersLast syncs a directory before Pebble makes a marker in it. Pebble syncs a new manifest's name only together
// with the marker that points to it, so a power cut could keep the marker alone, and nothing would open.
type markersLast struct{ vfs.FS }

func (m markersLast) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if strings.HasPrefix(m.PathBase(name), "marker.manifest.") {
		if err := disk.SyncDir(m, m.PathDir(name)); err != nil {
			return nil, err
		}
	}
	return m.FS.Create(name, category)
}
