package cproject

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// notice tells of what keeps a side from being analysed as it really is.
func (b *builder) notice() {
	if b.compilerErr != nil && slices.ContainsFunc(b.pass.Changed, Covers) {
		b.pass.Noticef("nothing checked that the change compiles, and the compiler's macros were guessed: %v", b.compilerErr)
	}
	for name, file := range b.files.known {
		switch {
		case file == nil:
		case filepath.IsAbs(name) && !IsSource(name):
			b.noticeAnchors(file)
		case file.ignored:
			b.noticeGenerators(file)
		}
	}
}

// noticeAnchors tells of a changed file that a header outside the repository
// includes by its absolute path, which leads to the work tree from both sides.
func (b *builder) noticeAnchors(outside *file) {
	for _, include := range outside.scan.Includes {
		if target, ok := b.files.anchored(include.Name); ok && isChanged(b.pass, target) {
			b.pass.Noticef("the build's %s includes the work tree's %s on both sides, which can hide what the change to it causes; "+
				"build inside the repository, or set c.configure", filepath.Base(outside.name), target)
		}
	}
}

// noticeGenerators tells of a changed file from which an ignored one seems to be
// made: it has the same stem, or the other names it at its top or in a #line.
func (b *builder) noticeGenerators(generated *file) {
	const top = 2048
	stem := func(name string) string {
		stem, _, _ := strings.Cut(path.Base(name), ".")
		return stem
	}
	var start []byte
	for _, name := range b.pass.Changed {
		if Covers(name) || isInert(name) || isBuildFile(name) { // a build file has its own notice
			continue
		}
		if start == nil {
			data, _ := generated.read() // it was read for its directives
			start = append([]byte{}, data[:min(len(data), top)]...)
		}
		isNamed := path.Ext(name) != "" && bytes.Contains(start, []byte(path.Base(name)))
		if stem(name) == stem(generated.name) || isNamed || slices.Contains(b.origins(generated), name) {
			b.pass.Noticef("%s changed, but both sides were analysed with the work tree's %s, which seems to be made from it; "+
				"set c.configure or c.build to have each side generate its own", name, generated.name)
		}
	}
}
