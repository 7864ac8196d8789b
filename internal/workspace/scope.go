package workspace

import (
	"path"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/text/glob"
)

// A Scope says which files are the project's own.
type Scope struct {
	Exclude  []string // patterns of files that the user leaves out
	Vendored bool     // vendored files and submodules count as the project's
}

// An Omission is the reason why a file holds no units.
type Omission int

// The omissions.
const (
	NotOmitted Omission = iota
	Excluded            // by the user
	Vendored            // in a submodule, or a vendor folder that Go's modules.txt vouches for
	InVendor            // in a folder that is merely called vendor
	InTestdata
)

// OmissionOf says whether and why a file of a tree holds no units.
func OmissionOf(holder Holder, name string) Omission {
	t := holder.inner()
	scope := t.scope()
	if slices.ContainsFunc(scope.Exclude, func(pattern string) bool { return glob.MatchPath(pattern, name) }) {
		return Excluded
	}
	if !scope.Vendored {
		above, inVendor := cutFolder(name, "vendor")
		// No vendored package lies directly in vendor/, so that is one called vendor.
		inVendor = inVendor && (path.Ext(name) != ".go" || path.Dir(name) != above+"vendor")
		switch {
		case t.snapshot.InSubmodule(name), inVendor && t.snapshot.Entry(above+"vendor/modules.txt") != nil:
			return Vendored
		case inVendor:
			return InVendor
		}
	}
	if _, ok := cutFolder(name, "testdata"); ok {
		return InTestdata
	}
	return NotOmitted
}

// HidesFindings reports whether findings in such a file are dropped. One in
// test data counts, if a unit reaches it.
func (o Omission) HidesFindings() bool { return o != NotOmitted && o != InTestdata }

// cutFolder returns the part of a path above its first folder of some name.
func cutFolder(name, folder string) (above string, found bool) {
	if strings.HasPrefix(name, folder+"/") {
		return "", true
	}
	if i := strings.Index(name, "/"+folder+"/"); i >= 0 {
		return name[:i+1], true
	}
	return "", false
}
