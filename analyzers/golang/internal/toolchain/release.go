package toolchain

// The type checker is linked into this program, so it knows the language, and
// can read the standard library, only up to the Go that built it.

import (
	"fmt"
	"go/version"
	"runtime"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
)

// ownRelease returns the Go that built this program.
func ownRelease() string { return release(runtime.Version()) }

// release finds the version in a name such as "devel go1.27-abc" or "go1.26.1 X:nodwarf5".
func release(name string) string {
	for word := range strings.FieldsSeq(name) {
		if word, _, _ = strings.Cut(word, "-"); version.IsValid(word) {
			return word
		}
	}
	return name
}

// IsTooNew reports whether a release, such as go1.24.2, is beyond this program.
func IsTooNew(release string) bool {
	return version.Compare(version.Lang(release), version.Lang(ownRelease())) > 0
}

// NeedsNewer returns the failure of a manifest that asks for such a release.
func NeedsNewer(manifest, release string) error {
	return &diffgate.Failure{
		Kind: diffgate.FailureMissingTool, Path: manifest, Remedy: howToRebuild(release),
		Message: fmt.Sprintf("it needs %s, but this diffgate was built with %s", release, ownRelease()),
	}
}

func (t *Toolchain) tooNew() error {
	return &diffgate.Failure{
		Kind:    diffgate.FailureMissingTool,
		Message: fmt.Sprintf("this diffgate was built with %s and cannot read the standard library of %s", ownRelease(), t.Version),
		Remedy:  fmt.Sprintf("set GOTOOLCHAIN=%s for the check, %s", ownRelease(), howToRebuild(t.Version)),
	}
}

func howToRebuild(release string) string {
	if release == version.Lang(release) { // go1.27 is a language, and go1.27.0 its first toolchain
		release += ".0"
	}
	return "install a newer diffgate, or build it again with GOTOOLCHAIN=" + release + " go install github.com/diffgate/diffgate/cmd/diffgate@latest"
}
