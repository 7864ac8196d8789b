package toolchain

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// A Package is a package of the standard library or of the module cache.
// Either never changes, so its description can be kept and shared.
type Package struct {
	Path      string
	IsProgram bool
	Dir       string // below GOROOT or the module cache, so it names the version too
	Module    string // empty for the standard library
	Version   string
	GoVersion string
	Files     []string
	Cgo       bool
	Imports   []string
	Spelled   map[string]string // how an import is written, where that differs
	Error     string
}

// A Place is a folder in which the go command sees a module or workspace.
type Place struct {
	Dir  string
	Work string // the path of go.work, if any
	Mod  string // the value of -mod
}

// listed is what is read of the output of go list.
type listed struct {
	ImportPath, Name, Dir                       string
	GoFiles, CgoFiles, CompiledGoFiles, Imports []string
	ImportMap                                   map[string]string
	Standard                                    bool
	Module                                      *struct{ Path, Version, GoVersion string }
	Error                                       *struct{ Err string }
}

// List describes packages and all that they import, downloading their modules
// if need be.
func (t *Toolchain) List(ctx context.Context, place Place, paths []string) ([]*Package, error) {
	// These tags spare running cgo on the standard library, whose API stays the same.
	tags := slices.Concat(t.Context.BuildTags, []string{"netgo", "osusergo"})
	var packages []*Package
	for some := range slices.Chunk(paths, 400) { // a command line has its limit
		all, err := t.list(ctx, place, tags, some,
			"-deps", "-json=ImportPath,Name,Dir,GoFiles,CgoFiles,Imports,ImportMap,Standard,Module,Error")
		if err != nil {
			return nil, err
		}
		for _, l := range all {
			packages = append(packages, t.describe(l))
		}
	}
	return packages, nil
}

func (t *Toolchain) describe(l *listed) *Package {
	p := &Package{Path: l.ImportPath, IsProgram: l.Name == "main", Files: slices.Concat(l.GoFiles, l.CgoFiles), Cgo: len(l.CgoFiles) > 0, Imports: l.Imports}
	for spelled, path := range l.ImportMap {
		if p.Spelled == nil {
			p.Spelled = map[string]string{}
		}
		p.Spelled[path] = spelled
	}
	if l.Module != nil && !l.Standard {
		p.Module, p.Version, p.GoVersion = l.Module.Path, l.Module.Version, l.Module.GoVersion
	}
	dir, err := filepath.Rel(t.home(p), l.Dir)
	switch {
	case l.Error != nil:
		p.Error = complaint(l.Error.Err)
	case err != nil || !filepath.IsLocal(dir):
		p.Error = fmt.Sprintf("package %s is neither in the module cache nor in the repository", p.Path)
	default:
		p.Dir = filepath.ToSlash(dir)
	}
	return p
}

func (t *Toolchain) home(p *Package) string {
	if p.Module == "" {
		return t.root
	}
	return t.modCache
}

// Dir returns the folder of a package on this machine.
func (t *Toolchain) Dir(p *Package) string {
	return filepath.Join(t.home(p), filepath.FromSlash(p.Dir))
}

// Cgo runs cgo on a package and returns the paths of the Go files that the
// compiler would be given. Go's build cache overlooks headers outside the
// package's folder, so stamp must be a word that changes when they do.
func (t *Toolchain) Cgo(ctx context.Context, place Place, path, stamp string) ([]string, error) {
	if stamp != "" {
		stamped := *t
		stamped.env = append(slices.Clone(t.env), "CGO_CPPFLAGS="+t.cppFlags+" -DDIFFGATE_HEADERS_"+stamp)
		t = &stamped
	}
	all, err := t.list(ctx, place, t.Context.BuildTags, []string{path},
		"-find", "-compiled", "-json=Dir,CgoFiles,CompiledGoFiles,Error")
	if err != nil {
		return nil, err
	}
	if len(all) != 1 {
		return nil, fmt.Errorf("go list described %d packages for %s", len(all), path)
	}
	l := all[0]
	if l.Error != nil {
		return nil, errors.New(strings.TrimSpace(l.Error.Err))
	}
	var files []string
	for _, name := range l.CompiledGoFiles {
		if !filepath.IsAbs(name) {
			name = filepath.Join(l.Dir, name)
		}
		// What cgo wrote lies in the build cache, without an extension.
		if ext := filepath.Ext(name); ext == ".go" || ext == "" {
			files = append(files, name)
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("cgo gave no output for %s; is a C compiler installed?", path)
	}
	return files, nil
}

func (t *Toolchain) list(ctx context.Context, place Place, tags, paths []string, flags ...string) ([]*listed, error) {
	args := []string{"list", "-e", "-mod=" + place.Mod, "-tags=" + strings.Join(tags, ",")}
	command := t.command(place.Dir, slices.Concat(args, flags, []string{"--"}, paths)...)
	if place.Work == "" {
		place.Work = "off"
	}
	command.Env = append(command.Env, "GOWORK="+place.Work)
	out, err := t.run(ctx, command)
	if err != nil {
		return nil, err
	}
	var all []*listed
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		l := &listed{}
		if err := decoder.Decode(l); err != nil {
			return nil, fmt.Errorf("cannot read the output of go list: %w", err)
		}
		all = append(all, l)
	}
	return all, nil
}
