package layout

import (
	"slices"

	"github.com/diffgate/diffgate/internal/cache"
)

// A Package is a folder as one build sees it.
type Package struct {
	*Folder
	Path   string
	Module *Module
	Build  *Build

	key string
}

// AddFiles adds the names and contents of files to a key.
func AddFiles(key *cache.Key, label string, files []File) *cache.Key {
	values := make([]string, 0, 3*len(files))
	for _, file := range files {
		values = append(values, file.Name, file.Path, file.ID)
	}
	return key.Add(label, values...)
}

// Key hashes all in the tree that could change the findings in the package or its tests.
func (p *Package) Key() string {
	key := cache.NewKey("go package with tests").Add("build", p.Build.Key).Add("package", p.importersKey())
	AddFiles(key, "tests", slices.Concat(p.Tests, p.XTests, p.TestEmbedded))
	AddFiles(key, "excluded", p.Excluded)
	p.addImports(key, p.TestImports)
	p.addImports(key, p.XTestImports)
	return key.String()
}

// importersKey hashes all in the tree that could matter to an importer.
func (p *Package) importersKey() string {
	if p.key == "" {
		p.key = "cycle" // what the imports see, should they lead back here
		key := AddFiles(cache.NewKey("go package").Add(p.Path, p.Dir), "files", p.built())
		if p.Failure != nil {
			key.Add("failure", p.Failure.Path, p.Failure.Message)
		}
		p.addImports(key, p.Imports)
		p.key = key.String()
	}
	return p.key
}

func (p *Package) addImports(key *cache.Key, imports []string) {
	for _, path := range imports {
		if imported := p.Build.Resolve(path); imported != nil {
			key.Add(path, imported.importersKey())
		}
	}
}

func (p *Package) built() []File { return slices.Concat(p.Go, p.Other, p.Included, p.Embedded) }

// Inputs lists the paths that Key covers besides the package's own sources,
// the closest first.
func (p *Package) Inputs() (paths []string) {
	add := func(files []File) {
		for _, file := range files {
			if !IsOutside(file.Path) {
				paths = append(paths, file.Path)
			}
		}
	}
	add(p.Included)
	seen := map[*Package]bool{p: true, nil: true}
	for queue := slices.Concat(p.Imports, p.TestImports, p.XTestImports); len(queue) > 0; queue = queue[1:] {
		if imported := p.Build.Resolve(queue[0]); !seen[imported] {
			seen[imported] = true
			add(slices.Concat(imported.Go, imported.Included))
			queue = append(queue, imported.Imports...)
		}
	}
	add(slices.Concat(p.Build.Manifests, p.Other, p.Embedded, p.TestEmbedded, p.Excluded))
	return paths
}
