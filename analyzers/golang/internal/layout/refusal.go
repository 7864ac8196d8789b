package layout

// The go command sees only a skeleton, so it cannot tell which modules provide
// the repository's imports. What it would refuse for that reason is here.

import (
	"cmp"
	"fmt"
	"go/version"
	"path"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/diffgate/diffgate/analyzers/golang/internal/toolchain"
	"github.com/diffgate/diffgate/diffgate"
)

// Refusal says why the go command would not take a package from a module, or
// returns nil.
func (b *Build) Refusal(modulePath string) *diffgate.Failure {
	// A workspace takes what any of its modules reaches, and -mod=mod repairs go.mod.
	if b.work != nil || b.Vendored || b.Failure != nil || b.index.settings.Mod == "mod" || modulePath == b.main[0].Path {
		return nil
	}
	main, local := b.main[0], b.local[modulePath]
	stale := func(format string, args ...any) *diffgate.Failure {
		return &diffgate.Failure{
			Kind: diffgate.FailureBroken, Message: path.Join(main.Dir, "go.mod") + fmt.Sprintf(format, args...),
			Remedy: "run go mod tidy and commit the result",
		}
	}
	// Before Go 1.17, go.mod left out what its requirements require.
	isComplete := version.Compare("go"+main.GoVersion, "go1.17") >= 0
	if main.requirement(modulePath) == nil && (isComplete || local != nil && b.isRequiredByNone(modulePath)) {
		return stale(" does not require %s", modulePath)
	}
	if local == nil {
		return nil
	}
	if version.Compare("go"+local.GoVersion, "go1.21") >= 0 && version.Compare("go"+local.GoVersion, "go"+main.GoVersion) > 0 {
		return stale(" is for go %s, but %s needs go %s", cmp.Or(main.GoVersion, "1.16"), modulePath, local.GoVersion)
	}
	for _, theirs := range local.file.Require {
		ours := main.requirement(theirs.Mod.Path)
		isExcluded := slices.ContainsFunc(main.file.Exclude, func(e *modfile.Exclude) bool { return e.Mod == theirs.Mod })
		if ours != nil && !isExcluded && semver.IsValid(ours.Mod.Version) && semver.Compare(theirs.Mod.Version, ours.Mod.Version) > 0 {
			return stale(" requires %s, but %s needs %s", ours.Mod, modulePath, theirs.Mod.Version)
		}
	}
	return nil
}

// isRequiredByNone reports whether the requirements surely never lead to a module.
func (b *Build) isRequiredByNone(modulePath string) bool {
	for _, m := range b.local {
		if slices.ContainsFunc(m.file.Require, func(r *modfile.Require) bool { return r.Mod.Path == modulePath || b.local[r.Mod.Path] == nil }) {
			return false
		}
	}
	return true
}

// requirement returns the highest that go.mod has of a module, or nil.
func (m *Module) requirement(modulePath string) (highest *modfile.Require) {
	for _, r := range m.file.Require {
		if r.Mod.Path == modulePath && (highest == nil || semver.Compare(r.Mod.Version, highest.Mod.Version) > 0) {
			highest = r
		}
	}
	return highest
}

// Remedy says what brings the build's manifests back in step.
func (b *Build) Remedy() string {
	switch {
	case b.Vendored && b.work != nil:
		return "run go work vendor and commit the result"
	case b.Vendored:
		return "run go mod tidy and go mod vendor, and commit the result"
	}
	return "run go mod tidy and commit the result; if a download failed, make go mod download succeed"
}

// Unreadable returns an error if the build cannot be analysed at all.
func (b *Build) Unreadable() error {
	for _, m := range b.main {
		if release := "go" + m.GoVersion; toolchain.IsTooNew(release) {
			return toolchain.NeedsNewer(m.GoMod.Path, release)
		}
	}
	if b.Failure != nil {
		return b.Failure
	}
	if b.work != nil && b.work.Go != nil && toolchain.IsTooNew("go"+b.work.Go.Version) {
		return toolchain.NeedsNewer(path.Join(b.Dir, "go.work"), "go"+b.work.Go.Version)
	}
	return nil
}
