package main

import "runtime/debug"

// version is set by a release build, with -ldflags '-X main.version=1.2.3'.
var version string

// fullVersion is otherwise the module's, which Go takes from "go install" or from the checkout.
func fullVersion() string {
	if info, known := debug.ReadBuildInfo(); version == "" && known {
		return info.Main.Version
	}
	return version
}
