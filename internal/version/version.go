// Package version knows which release is running.
package version

import "runtime/debug"

const module = "github.com/diffgate/diffgate"

// release is set by the linker in a release's build.
var release string

// String returns the version, also in a binary that only imports this module.
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}
