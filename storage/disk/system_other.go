//go:build !linux

package disk

// StartWriteback does nothing here.
func StartWriteback(uintptr) {}

// YieldCore does nothing here.
func YieldCore() {}
