package golang

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
	"github.com/diffgate/diffgate/analyzers/golang/internal/layout"
	"github.com/diffgate/diffgate/analyzers/golang/internal/toolchain"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
)

// runCgo replaces the files that import "C" with what cgo makes of them.
func (s *sources) runCgo(ctx context.Context) error {
	n, pkg := s.node, s.node.local
	// Outside a workspace the go command has no reason to write go.work.sum.
	place, path := toolchain.Place{Dir: s.nameOf(pkg.Dir), Mod: "readonly"}, "."
	if n.build.Vendored {
		place, path = n.build.Place(s.nameOf(n.build.Dir)), n.path
	}
	stamp := ""
	if len(pkg.Included) > 0 {
		stamp = layout.AddFiles(cache.NewKey("cgo"), "included", pkg.Included).String()
	}
	names, err := n.tool.Cgo(ctx, place, path, stamp)
	if err != nil {
		return n.cgoFailure(err)
	}
	if err := s.checkUnchanged(); err != nil {
		return err
	}
	var kept []driver.Source
	for _, source := range s.Files {
		base := filepath.Base(source.Name)
		if strings.HasSuffix(base, "_test.go") || slices.ContainsFunc(names, func(name string) bool { return filepath.Base(name) == base }) {
			kept = append(kept, source)
		} else {
			s.Originals = append(s.Originals, source)
		}
	}
	s.Files = kept
	for _, name := range names {
		if filepath.Ext(name) != ".go" {
			text, err := os.ReadFile(name)
			if err != nil {
				return err
			}
			s.Files, s.cgo[name] = append(s.Files, driver.Source{Name: name, Text: text}), true
		}
	}
	return nil
}

// checkUnchanged makes sure that cgo saw the files that the key stands for.
func (s *sources) checkUnchanged() error {
	pkg := s.node.local
	unix := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
	for _, file := range slices.Concat(pkg.Go, pkg.Other, pkg.Included) {
		want, err := s.node.index.Read(file)
		if err != nil {
			return err
		}
		if got, err := os.ReadFile(s.nameOf(file.Name)); err != nil || !bytes.Equal(unix(got), unix(want)) {
			return &diffgate.Failure{Kind: diffgate.FailureBroken, Path: file.Path, Message: "the file changed during the check", Remedy: "run the check again"}
		}
	}
	return nil
}

// cgoFailure finds the first error in what cgo or the C compiler printed.
func (n *node) cgoFailure(err error) error {
	f := diffgate.FailureOf(err)
	f.Remedy = "make cgo work for this package, or set go.cgo to false to leave out the files that need it"
	for _, match := range regexp.MustCompile(`(?m)^(.+?):(\d+):(?:\d+:)? (.*)$`).FindAllStringSubmatch(f.Message, -1) {
		if strings.HasPrefix(match[3], "warning:") || strings.HasPrefix(match[3], "note:") {
			continue
		}
		for _, name := range []string{path.Join(n.local.Dir, match[1]), match[1]} {
			name, inside := n.pass.Tree.Rel(name)
			if _, ok := n.pass.Tree.Lookup(name); ok && inside {
				f.Path, f.Message = name, match[3]
				f.Line, _ = strconv.Atoi(match[2])
				return f
			}
		}
		// The compiler quotes the file, and any file can be included.
		f.Message = fmt.Sprintf("cgo fails at %s:%s, outside the repository", match[1], match[2])
		return f
	}
	f.Message = strings.Join(strings.Fields(f.Message), " ")
	return f
}

// noteCuts makes gaps of what the driver left out for want of another system's
// C compiler, and removes the findings that leaving it out may have caused.
func (s *sources) noteCuts(pkg *driver.Package, r *report) {
	for _, span := range pkg.Cut {
		start, _ := s.place(pkg.Fset, span.Pos)
		end, _ := s.place(pkg.Fset, span.End)
		r.Gaps = append(r.Gaps, diffgate.Gap{
			Path: start.Path, Line: start.Line, EndLine: end.Line,
			Reason: "it needs a C compiler for " + s.node.build.Choice().Port(), Remedy: "run the check on that system too",
		})
	}
	r.Findings = slices.DeleteFunc(r.Findings, func(f diffgate.Finding) bool {
		return isUnused(f) && len(r.Gaps) > 0 || slices.ContainsFunc(r.Gaps, func(gap diffgate.Gap) bool {
			return gap.Path == f.Path && gap.Line <= f.Line && f.Line <= gap.EndLine
		})
	})
}
