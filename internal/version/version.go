// Package version tells which build of Usher is running.
package version

import "runtime/debug"

// stamp is set by the linker in release builds.
var stamp string

// String returns the stamped version, else the module version that the go command recorded.
func String() string {
	if stamp != "" {
		return stamp
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// BuildTags is the flag of go build for the server. It leaves out gRPC's debug pages, whose templates call methods by name.
// The linker would then keep every exported method, and each replica would use a quarter more memory.
const BuildTags = "-tags=grpcnotrace"
