package layout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
)

// MaxFileSize is the size of the largest Go file that is analysed.
const MaxFileSize = 64 << 20

// A Folder holds the files of a package and of its tests. It never changes, so
// trees share it.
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

	listed []File // all that it was made from

	// key hashes what an importer depends on, and testsKey the other files.
	key, testsKey string
}

// CgoImports are the packages that cgo's output imports.
var CgoImports = []string{"runtime/cgo", "syscall"}

func (x *Index) folder(dir string) *Folder {
	if f := x.folders[dir]; f != nil {
		return f
	}
	id, files := folderID{dir, x.choice}, x.list(dir)
	f := x.memory.folder(id, files)
	if f == nil {
		f = x.newFolder(dir, files)
		x.memory.keep(id, f)
	}
	x.folders[dir] = f
	return f
}

func (x *Index) newFolder(dir string, files []File) *Folder {
	f := &Folder{Dir: dir, listed: files}
	for _, file := range files {
		if x.choice.NoTests && strings.HasSuffix(file.Name, "_test.go") {
			continue
		}
		if err := x.add(f, file); err != nil {
			f.Failure = &diffgate.Failure{Kind: diffgate.FailureBroken, Path: file.Path, Message: err.Error()}
		}
	}
	return x.complete(f)
}

func (x *Index) newProgram(dir string, file File) *Folder {
	f := &Folder{Dir: dir}
	if h, err := x.memory.header(file, x.Read); err != nil {
		f.Failure = &diffgate.Failure{Kind: diffgate.FailureBroken, Path: file.Path, Message: err.Error()}
	} else {
		x.addGo(f, file, h)
	}
	return x.complete(f)
}

func (x *Index) complete(f *Folder) *Folder {
	if f.Cgo {
		f.Imports = append(f.Imports, CgoImports...)
		f.Included = x.included(f)
	}
	for _, imports := range []*[]string{&f.Imports, &f.TestImports, &f.XTestImports} {
		slices.Sort(*imports)
		*imports = slices.DeleteFunc(slices.Compact(*imports), IsBuiltIn)
	}
	key := AddFiles(cache.NewKey("go folder"), "files", f.Go, f.Other, f.Included, f.Embedded)
	if f.Failure != nil {
		key.Add("failure", f.Failure.Path, f.Failure.Message)
	}
	f.key = key.String()
	if len(f.Tests)+len(f.XTests)+len(f.Excluded) > 0 {
		f.testsKey = AddFiles(AddFiles(key, "tests", f.Tests, f.XTests, f.TestEmbedded), "excluded", f.Excluded).String()
	}
	return f
}

// IsEmpty reports whether the configuration builds no Go file of the folder.
func (f *Folder) IsEmpty() bool { return len(f.Go)+len(f.Tests)+len(f.XTests) == 0 && f.Failure == nil }

// IsBuiltIn reports whether an import names no package with source code.
func IsBuiltIn(path string) bool { return path == "C" || path == "unsafe" }

func (x *Index) add(f *Folder, file File) error {
	isGo := strings.HasSuffix(file.Name, ".go")
	if isGo && file.Size > MaxFileSize {
		return fmt.Errorf("the file has %d MiB, and the limit for Go is %d", file.Size>>20, MaxFileSize>>20)
	}
	constraint, err := x.ConstraintOf(file)
	if err != nil {
		return err
	}
	h := constraint.header
	built, err := constraint.holdsIn(&x.context)
	switch {
	case err != nil && isGo:
		return err
	case !built:
		f.Excluded = append(f.Excluded, file)
	case !isGo:
		f.Other = append(f.Other, file)
	case !strings.HasSuffix(file.Name, "_test.go"):
		x.addGo(f, file, h)
	case strings.HasSuffix(h.Package, "_test") && h.Package != f.Name:
		f.XTests, f.XTestImports = append(f.XTests, file), append(f.XTestImports, h.Imports...)
		x.addEmbedded(file, h, &f.TestEmbedded, &f.TestFailure)
	default:
		f.Tests, f.TestImports = append(f.Tests, file), append(f.TestImports, h.Imports...)
		x.addEmbedded(file, h, &f.TestEmbedded, &f.TestFailure)
	}
	return nil
}

func (x *Index) addGo(f *Folder, file File, h *header) {
	f.Name = h.Package
	f.Go, f.Imports = append(f.Go, file), append(f.Imports, h.Imports...)
	f.Cgo = f.Cgo || slices.Contains(h.Imports, "C")
	x.addEmbedded(file, h, &f.Embedded, &f.Failure)
}
