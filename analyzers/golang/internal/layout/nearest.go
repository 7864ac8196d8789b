package layout

// The search for a configuration that builds a file which the usual one leaves
// out. go/build judges each candidate, so its rules for file names, for "unix"
// and for old +build lines are not written a second time here.

import (
	"go/build"
	"go/build/constraint"
	"io"
	"math/bits"
	"path"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/analyzers/golang/internal/toolchain"
	"github.com/diffgate/diffgate/diffgate"
)

// ports lists each system's architectures, as "go tool dist list" does, which
// would first have to compile that tool. Those come first for which code that was
// written on a Unix is likeliest to compile.
var ports = []struct{ goos, goarchs string }{
	{"linux", "amd64 arm64 386 arm ppc64le s390x riscv64 loong64 ppc64 mips64le mips64 mipsle mips"},
	{"darwin", "arm64 amd64"},
	{"freebsd", "amd64 arm64 386 arm riscv64"},
	{"windows", "amd64 arm64 386"},
	{"openbsd", "amd64 arm64 386 arm ppc64 riscv64"},
	{"netbsd", "amd64 arm64 386 arm"},
	{"dragonfly", "amd64"},
	{"solaris", "amd64"},
	{"illumos", "amd64"},
	{"aix", "ppc64"},
	{"js", "wasm"},
	{"wasip1", "wasm"},
	{"plan9", "amd64 386 arm"},
	{"android", "arm64 amd64 386 arm"},
	{"ios", "arm64 amd64"},
}

// fixedTags cannot be set by choice, nor can a port's names or a release. The
// tag "ignore" can, but by custom it marks a file that is in no package.
var fixedTags = strings.Fields(`unix cgo gc gccgo ignore
	hurd nacl zos amd64p32 armbe arm64be mips64p32 mips64p32le ppc riscv s390 sparc sparc64`)

// maxFreeTags bounds the search, which tries all of their combinations.
const maxFreeTags = 8

// A Constraint is all that decides whether a file is built.
type Constraint struct {
	base   string // the file's name
	header *header
}

// ConstraintOf returns the constraint of a source file.
func (x *Index) ConstraintOf(file File) (Constraint, error) {
	h, err := x.memory.header(file, x.Read)
	return Constraint{path.Base(file.Name), h}, err
}

// ConstraintIn is ConstraintOf for a file of any tree. It reports false if the
// go command would not look at one of that name, or the tree has none.
func (x *Index) ConstraintIn(tree *diffgate.Tree, name string) (Constraint, bool) {
	file, ok := tree.Lookup(name)
	if !ok || !isSource(name) || file.Size > MaxFileSize {
		return Constraint{}, false
	}
	h, err := x.memory.header(File{name, file}, func(File) ([]byte, error) { return tree.Read(name) })
	return Constraint{path.Base(name), h}, err == nil
}

// NeedsCgo reports whether the file imports "C".
func (c Constraint) NeedsCgo() bool { return slices.Contains(c.header.Imports, "C") }

// Package returns the name in the file's package clause.
func (c Constraint) Package() string { return c.header.Package }

// holdsIn lets go/build judge a file by its name and its remembered constraints.
func (c Constraint) holdsIn(context *build.Context) (bool, error) {
	if c.header.Package == "documentation" || !context.CgoEnabled && c.NeedsCgo() {
		return false, nil
	}
	if c.header.Constraints == "" && !strings.Contains(strings.TrimSuffix(c.base, "_test.go"), "_") {
		return true, nil
	}
	reading := *context
	reading.OpenFile = func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(c.header.Constraints + "package p\n")), nil
	}
	return reading.MatchFile("", c.base)
}

// Builds reports whether a file belongs to its package under the index's
// choice. One whose constraint is malformed does, and breaks it.
func (x *Index) Builds(c Constraint) bool {
	holds, err := c.holdsIn(&x.context)
	return holds || err != nil
}

// CanBuild reports whether any configuration builds all of some files.
func (x *Index) CanBuild(files ...Constraint) bool {
	_, ok := x.firstToBuild(platformsNear(x.choice.Configuration, func(string) bool { return true }), files...)
	return ok
}

// IsIgnored reports whether only the tag "ignore" keeps a file out, as it does
// a program for "go run".
func (x *Index) IsIgnored(c Constraint) bool {
	return slices.Contains(c.tags(), "ignore") && !x.CanBuild(c)
}

// Nearest returns the configuration closest to the index's own that builds a
// file of a folder. It would rather change tags than cgo, and either than the
// system. Of the systems it prefers those that the folder has files for.
func (x *Index) Nearest(dir string, file Constraint) (toolchain.Configuration, bool) {
	siblings := x.listedIn(dir)
	isNamed := func(goos string) bool {
		return slices.ContainsFunc(siblings, func(f File) bool { return strings.Contains(path.Base(f.Name), "_"+goos) })
	}
	return x.firstToBuild(platformsNear(x.choice.Configuration, isNamed), file)
}

func (x *Index) firstToBuild(platforms []toolchain.Configuration, files ...Constraint) (toolchain.Configuration, bool) {
	var free []string
	for _, file := range files {
		free = append(free, slices.DeleteFunc(file.tags(), isFixed)...)
	}
	free = slices.Compact(slices.Sorted(slices.Values(free)))
	tagSets := variations(x.choice.Tags(), free[:min(len(free), maxFreeTags)])
	for _, platform := range platforms {
		for _, tags := range tagSets {
			candidate := platform.WithTags(tags)
			context := candidate.Apply(x.settings.Context)
			if !slices.ContainsFunc(files, func(file Constraint) bool {
				holds, _ := file.holdsIn(&context) // a malformed constraint holds nowhere
				return !holds
			}) {
				return candidate, true
			}
		}
	}
	return toolchain.Configuration{}, false
}

// tags lists the names that the constraint mentions.
func (c Constraint) tags() (tags []string) {
	for line := range strings.Lines(strings.ReplaceAll(c.header.Constraints, "/**/", "")) {
		if expr, err := constraint.Parse(line); err == nil {
			expr.Eval(func(tag string) bool { // it visits every tag
				tags = append(tags, tag)
				return false
			})
		}
	}
	return tags
}

func isFixed(tag string) bool {
	for _, port := range ports {
		if tag == port.goos || slices.Contains(strings.Fields(port.goarchs), tag) {
			return true
		}
	}
	return slices.Contains(fixedTags, tag) || strings.HasPrefix(tag, "go1.")
}

// variations returns the tags with each subset of the free ones switched, the
// smallest subsets first.
func variations(tags, free []string) (all [][]string) {
	for size := range len(free) + 1 {
		for subset := range uint(1) << len(free) {
			if bits.OnesCount(subset) != size {
				continue
			}
			varied := slices.Clone(tags)
			for i, tag := range free {
				if at := slices.Index(varied, tag); subset&(1<<i) != 0 && at >= 0 {
					varied = slices.Delete(varied, at, at+1)
				} else if subset&(1<<i) != 0 {
					varied = append(varied, tag)
				}
			}
			all = append(all, varied)
		}
	}
	return all
}

// platformsNear lists ports with and without cgo, the closest first.
func platformsNear(own toolchain.Configuration, isPreferred func(goos string) bool) []toolchain.Configuration {
	// Each way of being far outweighs all that come after it.
	distance := func(c toolchain.Configuration) (distance int) {
		for _, isFar := range []bool{c.Cgo, c.GOARCH != own.GOARCH, c.GOOS != own.GOOS, !isPreferred(c.GOOS)} {
			distance *= 2
			if isFar {
				distance++
			}
		}
		return distance
	}
	var others []toolchain.Configuration
	distances := map[toolchain.Configuration]int{}
	for _, port := range ports {
		for goarch := range strings.FieldsSeq(port.goarchs) {
			for _, cgo := range []bool{false, true} {
				if c := (toolchain.Configuration{GOOS: port.goos, GOARCH: goarch, Cgo: cgo}); c.Port() != own.Port() {
					others, distances[c] = append(others, c), distance(c)
				}
			}
		}
	}
	slices.SortStableFunc(others, func(a, b toolchain.Configuration) int { return distances[a] - distances[b] })
	return append([]toolchain.Configuration{own, {GOOS: own.GOOS, GOARCH: own.GOARCH, Cgo: !own.Cgo}}, others...)
}
