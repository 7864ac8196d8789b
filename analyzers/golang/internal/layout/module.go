package layout

import (
	"bytes"
	"errors"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/diffgate/diffgate/diffgate"
)

// A Module is a module whose source lies in a folder.
type Module struct {
	Path      string
	Dir       string
	GoVersion string // of its go line, such as 1.24
	Vendored  bool
	Version   string // if it is vendored
	GoMod     File   // zero if it is vendored

	file    *modfile.File
	failure *diffgate.Failure
}

// ModuleOf returns the module that a folder belongs to, or nil.
func (x *Index) ModuleOf(dir string) *Module {
	m, ok := x.modules[dir]
	if ok {
		return m
	}
	if file, ok := x.goModIn(dir); ok {
		m = x.readModule(file)
	} else if base := path.Base(dir); base != "." && base != ".." && path.Dir(dir) != dir {
		m = x.ModuleOf(path.Dir(dir))
	}
	x.modules[dir] = m
	return m
}

func (x *Index) goModIn(dir string) (File, bool) {
	if s := x.sources[dir]; s != nil && !s.hasGoMod { // spares a search in nearly every folder
		return File{}, false
	}
	return x.lookup(path.Join(dir, "go.mod"))
}

// moduleAt returns the module whose go.mod lies in dir, or nil.
func (x *Index) moduleAt(dir string) *Module {
	if m := x.ModuleOf(dir); m != nil && m.Dir == dir {
		return m
	}
	return nil
}

func (x *Index) readModule(file File) *Module {
	m := &Module{Dir: path.Dir(file.Name), GoMod: file, file: &modfile.File{}}
	parsed, err := parseFile(x, file, modfile.Parse)
	if err == nil && parsed.Module == nil {
		err = errors.New("the module directive is missing")
	}
	if err != nil {
		m.failure = manifestFailure(file, err)
		return m
	}
	m.Path, m.file = parsed.Module.Mod.Path, parsed
	if parsed.Go != nil {
		m.GoVersion = parsed.Go.Version
	}
	return m
}

func parseFile[T any](x *Index, file File, parse func(string, []byte, modfile.VersionFixer) (*T, error)) (*T, error) {
	text, err := x.Read(file)
	if err != nil {
		return nil, err
	}
	// Versions are the go command's to judge.
	keep := func(_, version string) (string, error) { return version, nil }
	return parse(file.Name, bytes.TrimPrefix(text, []byte("\ufeff")), keep)
}

func manifestFailure(file File, err error) *diffgate.Failure {
	failure := &diffgate.Failure{Kind: diffgate.FailureBroken, Path: file.Path, Message: err.Error()}
	if list, ok := errors.AsType[modfile.ErrorList](err); ok {
		failure.Line, failure.Message = list[0].Pos.Line, list[0].Err.Error()
	}
	return failure
}

// Matches reports whether "./..." in the module matches one of its folders.
func (m *Module) Matches(dir string) bool {
	rel, _ := below(m.Dir, dir)
	if rel == "" {
		return true
	}
	for part := range strings.SplitSeq(rel, "/") {
		if isHidden(part) {
			return false
		}
	}
	return !strings.HasPrefix(rel, "vendor/") && !strings.Contains(rel, "/vendor/") &&
		!slices.ContainsFunc(m.file.Ignore, func(ignore *modfile.Ignore) bool {
			if rooted, ok := strings.CutPrefix(ignore.Path, "./"); ok {
				return strings.HasPrefix(rel+"/", path.Clean(rooted)+"/")
			}
			return strings.Contains("/"+rel+"/", "/"+path.Clean(ignore.Path)+"/")
		})
}

// parseVendored reads the modules of a vendor/modules.txt, and their versions.
func parseVendored(dir string, text []byte) (modules []*Module, versions map[string]string) {
	versions = map[string]string{}
	for line := range strings.Lines(string(text)) {
		words := strings.Fields(strings.ReplaceAll(line, ";", " "))
		switch {
		case len(words) >= 3 && words[0] == "#" && words[2] != "=>":
			modules = append(modules, &Module{Path: words[1], Dir: path.Join(dir, path.Clean("/"+words[1])), Vendored: true, Version: words[2]})
			versions[words[1]] = words[2]
		case len(words) >= 3 && words[0] == "##" && len(modules) > 0:
			if i := slices.Index(words[:len(words)-1], "go"); i >= 0 {
				modules[len(modules)-1].GoVersion = words[i+1]
			}
		}
	}
	return modules, versions
}
