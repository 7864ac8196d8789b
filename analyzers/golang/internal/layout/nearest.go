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
// would first have to compile that tool. The most used come first, since code
// is likeliest to compile there.
var ports = []struct{ goos, goarchs string }{
	{"linux", "amd64 arm64 386 arm ppc64le s390x riscv64 loong64 ppc64 mips64le mips64 mipsle mips"},
	{"windows", "amd64 arm64 386"},
	{"darwin", "arm64 amd64"},
	{"freebsd", "amd64 arm64 386 arm riscv64"},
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

// AreBuiltTogether reports whether any configuration builds two files.
func (x *Index) AreBuiltTogether(a, b Constraint) bool {
	_, ok := x.Nearest(a, b)
	return ok
}

// IsIgnored reports whether only the tag "ignore" keeps a file out, as it does
// a program for "go run".
func (x *Index) IsIgnored(c Constraint) bool {
	_, isBuilt := x.Nearest(c)
	return !isBuilt && slices.Contains(c.tags(), "ignore")
}

// Nearest returns the configuration closest to the index's own that builds all
// of some files. It would rather change tags than cgo, and either than the system.
func (x *Index) Nearest(files ...Constraint) (toolchain.Configuration, bool) {
	var free []string
	for _, file := range files {
		free = append(free, slices.DeleteFunc(file.tags(), isFixed)...)
	}
	free = slices.Compact(slices.Sorted(slices.Values(free)))
	tagSets := variations(x.choice.Tags(), free[:min(len(free), maxFreeTags)])
	for _, platform := range platformsNear(x.choice.Configuration) {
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
func platformsNear(own toolchain.Configuration) []toolchain.Configuration {
	all := []toolchain.Configuration{own, {GOOS: own.GOOS, GOARCH: own.GOARCH, Cgo: !own.Cgo}}
	// Another system's cgo needs a cross compiler, so it comes last.
	for _, cgo := range []bool{false, true} {
		for _, sameArch := range []bool{true, false} {
			for _, port := range ports {
				for goarch := range strings.FieldsSeq(port.goarchs) {
					if (goarch == own.GOARCH) == sameArch && !(sameArch && port.goos == own.GOOS) {
						all = append(all, toolchain.Configuration{GOOS: port.goos, GOARCH: goarch, Cgo: cgo})
					}
				}
			}
		}
	}
	return all
}
