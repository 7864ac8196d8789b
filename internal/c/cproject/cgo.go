package cproject

import (
	"path"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
)

// isCgo reports whether a folder is a Go package that compiles its C files.
func (b *builder) isCgo(dir string) bool {
	if is, known := b.cgoDirs[dir]; known {
		return is
	}
	all := b.pass.Tree.Files()
	prefix := strings.TrimPrefix(dir+"/", "./")
	first, _ := slices.BinarySearchFunc(all, prefix, func(file diffgate.File, prefix string) int {
		return strings.Compare(file.Path, prefix)
	})
	is := false
	for i := first; !is && i < len(all) && strings.HasPrefix(all[i].Path, prefix); i++ {
		if name := all[i].Path; hasExt(name, ".go") && path.Dir(name) == dir {
			text, _ := b.pass.Tree.Read(name)
			is = importsC(string(text))
		}
	}
	b.cgoDirs[dir] = is
	return is
}

func importsC(goSource string) bool {
	for line := range strings.Lines(goSource) {
		if strings.HasPrefix(strings.TrimSpace(strings.TrimPrefix(line, "import")), `"C"`) {
			return true
		}
	}
	return false
}
