package storage

import (
	"log/slog"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

// damagePause slows the background work that Pebble would otherwise retry at once, for as long as a damaged file is there.
const damagePause = 50 * time.Millisecond

// newListener reports each damaged file once. By default one ends the process, but it is enough that its reads fail.
func newListener() *pebble.EventListener {
	var reported sync.Map
	return &pebble.EventListener{
		DataCorruption: func(info pebble.DataCorruptionInfo) {
			if _, again := reported.LoadOrStore(info.Path, true); !again {
				slog.Error("a file is damaged", "path", info.Path)
			}
		},
		BackgroundError: func(err error) {
			if pebble.IsCorruptionError(err) {
				time.Sleep(damagePause)
			} else {
				slog.Error("background work on the data directory failed", "cause", err)
			}
		},
	}
}
