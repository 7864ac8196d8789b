package cli

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
)

// currentFolder returns the current folder as a path of the tree.
func currentFolder(tree *diffgate.Tree) string {
	dir, _ := filepath.Abs(".")
	dir, _ = filepath.EvalSymlinks(dir)
	if rel, ok := tree.Rel(dir); ok {
		return rel
	}
	return "."
}

// treePaths turns the paths and package patterns of the command line into
// paths from the root. One that names nothing would pass any change.
func treePaths(args []string, base, head *diffgate.Tree) (paths []string, err error) {
	for _, arg := range args {
		name := strings.TrimSuffix(filepath.ToSlash(arg), "...")
		if !filepath.IsAbs(name) {
			name = path.Join(currentFolder(head), name)
		} else if real, err := filepath.EvalSymlinks(name); err == nil {
			name = real
		}
		name, isInside := head.Rel(name)
		isNamed := func(file diffgate.File) bool { return name == "." || strings.HasPrefix(file.Path+"/", name+"/") }
		if arg == "" || !isInside || !slices.ContainsFunc(head.Files(), isNamed) && !slices.ContainsFunc(base.Files(), isNamed) {
			return nil, fmt.Errorf("%q names no file of the repository: paths count from the current folder, as in src/ or ./pkg/...", arg) //nolint:staticcheck // the dots are a pattern
		}
		paths = append(paths, name)
	}
	return paths, nil
}
