package layout

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
)

// MaxFileSize is the size of the largest Go file that is analysed.
const MaxFileSize = 64 << 20

// A Folder holds the files of a package and of its tests.
type Folder struct {
	Dir  string
	Name string // of the package

	Go, Tests, XTests []File
	Other             []File // assembly, C and the like
	Excluded          []File // by build constraints

	Imports, TestImports, XTestImports []string

	Cgo      bool
	Included []File // by cgo's C code, at any depth

	Embedded, TestEmbedded []File

	// Failure and TestFailure say why the package or its tests cannot be built.
	Failure, TestFailure *diffgate.Failure
}

// CgoImports are the packages that cgo's output imports.
var CgoImports = []string{"runtime/cgo", "syscall"}

func (x *Index) folder(dir string) *Folder {
	if f := x.folders[dir]; f != nil {
		return f
	}
	f := &Folder{Dir: dir}
	x.folders[dir] = f
	for _, file := range x.list(dir) {
		if x.settings.NoTests && strings.HasSuffix(file.Name, "_test.go") {
			continue
		}
		if err := x.add(f, file); err != nil {
			f.Failure = &diffgate.Failure{Kind: diffgate.FailureBroken, Path: file.Path, Message: err.Error()}
		}
	}
	if f.Cgo {
		f.Imports = append(f.Imports, CgoImports...)
		f.Included = x.included(f)
	}
	for _, imports := range []*[]string{&f.Imports, &f.TestImports, &f.XTestImports} {
		slices.Sort(*imports)
		*imports = slices.DeleteFunc(slices.Compact(*imports), IsBuiltIn)
	}
	return f
}

// IsBuiltIn reports whether an import names no package with source code.
func IsBuiltIn(path string) bool { return path == "C" || path == "unsafe" }

func (x *Index) add(f *Folder, file File) error {
	isGo := strings.HasSuffix(file.Name, ".go")
	if isGo && file.Size > MaxFileSize {
		return fmt.Errorf("the file has %d MiB, and the limit for Go is %d", file.Size>>20, MaxFileSize>>20)
	}
	h, err := x.headers.get(file, x.Read)
	if err != nil {
		return err
	}
	built, err := x.isBuilt(file, h)
	switch {
	case err != nil && isGo:
		return err
	case !built:
		f.Excluded = append(f.Excluded, file)
	case !isGo:
		f.Other = append(f.Other, file)
	case !strings.HasSuffix(file.Name, "_test.go"):
		f.Name = h.Package
		f.Go, f.Imports = append(f.Go, file), append(f.Imports, h.Imports...)
		f.Cgo = f.Cgo || slices.Contains(h.Imports, "C")
		x.addEmbedded(file, h, &f.Embedded, &f.Failure)
	case strings.HasSuffix(h.Package, "_test") && h.Package != f.Name:
		f.XTests, f.XTestImports = append(f.XTests, file), append(f.XTestImports, h.Imports...)
		x.addEmbedded(file, h, &f.TestEmbedded, &f.TestFailure)
	default:
		f.Tests, f.TestImports = append(f.Tests, file), append(f.TestImports, h.Imports...)
		x.addEmbedded(file, h, &f.TestEmbedded, &f.TestFailure)
	}
	return nil
}

// isBuilt lets go/build judge a file by its name and its remembered constraints.
func (x *Index) isBuilt(file File, h *header) (bool, error) {
	context := x.settings.Context
	if h.Package == "documentation" || !context.CgoEnabled && slices.Contains(h.Imports, "C") {
		return false, nil
	}
	base := path.Base(file.Name)
	if h.Constraints == "" && !strings.Contains(strings.TrimSuffix(base, "_test.go"), "_") {
		return true, nil
	}
	context.OpenFile = func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(h.Constraints + "package p\n")), nil
	}
	return context.MatchFile("", base)
}
