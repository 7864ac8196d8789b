package layout

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/mod/modfile"

	"github.com/diffgate/diffgate/analyzers/golang/internal/toolchain"
)

// A Skeleton is a build's manifests without any source. That is enough for
// the go command to find other modules' packages, with no tree on disk and no
// way to write into the repository.
//
// Each module gets a numbered folder, wherever the original lies. With a vendor
// folder nothing moves, since modules.txt repeats the paths of go.mod.
type Skeleton struct {
	build   *Build
	folders map[string]string
}

// Skeleton returns the build's skeleton, which can be written while the index is in use.
func (b *Build) Skeleton() *Skeleton {
	s := &Skeleton{build: b, folders: map[string]string{}}
	for i, file := range b.Manifests {
		dir := path.Dir(file.Name)
		s.folders[dir] = strconv.Itoa(i)
		if b.Vendored {
			s.folders[dir] = dir
		}
	}
	return s
}

// Write writes the skeleton into an empty folder.
func (s *Skeleton) Write(root string) (toolchain.Place, error) {
	b := s.build
	if b.Vendored && slices.ContainsFunc(b.Manifests, func(file File) bool { return IsOutside(file.Name) || file.Ignored }) {
		// These cannot be laid out, or need not fit this side. Only the standard library is left to find.
		return toolchain.Place{Dir: root, Mod: "readonly"}, os.WriteFile(filepath.Join(root, "go.mod"), []byte("module vendored\n"), 0o600)
	}
	for _, file := range b.Manifests {
		text, err := s.rewrite(file)
		if err != nil {
			return toolchain.Place{}, err
		}
		dir := filepath.Join(root, s.folders[path.Dir(file.Name)])
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return toolchain.Place{}, err
		}
		if err := os.WriteFile(filepath.Join(dir, path.Base(file.Name)), text, 0o600); err != nil {
			return toolchain.Place{}, err
		}
	}
	return b.Place(filepath.Join(root, s.folders[b.Dir])), nil
}

// Place describes the build to the go command, given where its Dir is.
func (b *Build) Place(dir string) toolchain.Place {
	place := toolchain.Place{Dir: dir, Mod: "readonly"}
	if b.work != nil {
		place.Work = filepath.Join(dir, "go.work")
	}
	if b.Vendored {
		place.Mod = "vendor"
	} else if b.work == nil && b.index.settings.Mod == "mod" {
		place.Mod = "mod"
	}
	return place
}

// rewrite returns a manifest in which folders are the skeleton's.
func (s *Skeleton) rewrite(file File) ([]byte, error) {
	x, dir := s.build.index, path.Dir(file.Name)
	if s.build.Vendored {
		text, err := x.Read(file)
		return bytes.TrimPrefix(text, []byte("\ufeff")), err
	}
	switch path.Base(file.Name) {
	case "go.mod":
		mod, err := parseFile(x, file, modfile.Parse)
		if err != nil {
			return nil, err
		}
		s.redirect(dir, mod.Replace)
		return modfile.Format(mod.Syntax), nil
	case "go.work":
		work, err := parseFile(x, file, modfile.ParseWork)
		if err != nil {
			return nil, err
		}
		s.redirect(dir, work.Replace)
		var uses []*modfile.Use
		for _, m := range s.build.main {
			uses = append(uses, &modfile.Use{Path: "../" + s.folders[m.Dir]})
		}
		work.SetUse(uses)
		work.Cleanup()
		return modfile.Format(work.Syntax), nil
	}
	return x.Read(file)
}

func (s *Skeleton) redirect(dir string, replaces []*modfile.Replace) {
	for _, r := range replaces {
		if folder, ok := s.folders[s.build.locate(dir, r.New.Path)]; ok && r.New.Version == "" {
			r.Syntax.Token[len(r.Syntax.Token)-1] = "../" + folder
		}
	}
}
