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

	deepKey string
}

// AddFiles adds the names and contents of files to a key.
func AddFiles(key *cache.Key, label string, lists ...[]File) *cache.Key {
	key.Add(label)
	for _, files := range lists {
		for i := range files {
			key.Add(files[i].Name, files[i].Path, files[i].ID)
		}
	}
	return key
}

// AddTo adds all in the tree that could change the findings in the package or its tests.
func (p *Package) AddTo(key *cache.Key) *cache.Key {
	key.Add("package", p.Build.Key, p.Build.choiceKey, p.importersKey(), p.testsKey)
	p.addImports(key, p.TestImports)
	p.addImports(key, p.XTestImports)
	return key
}

// importersKey hashes all in the tree that could matter to an importer.
func (p *Package) importersKey() string {
	if p.deepKey == "" {
		p.deepKey = "cycle" // what the imports see, should they lead back here
		key := cache.NewKey("go package").Add(p.Path, p.Dir, p.key)
		p.addImports(key, p.Imports)
		p.deepKey = key.String()
	}
	return p.deepKey
}

func (p *Package) addImports(key *cache.Key, imports []string) {
	for _, path := range imports {
		if imported := p.Build.Resolve(path); imported != nil {
			key.Add(path, imported.importersKey())
		}
	}
}

// Reaches reports whether the package, without its tests, is that of a folder
// or imports it at any depth. Calls for one folder may share known.
func (p *Package) Reaches(dir string, known map[*Package]bool) bool {
	if _, ok := known[p]; !ok {
		known[p] = false // should the imports lead back here
		known[p] = p.Dir == dir || slices.ContainsFunc(p.Imports, func(path string) bool {
			imported := p.Build.Resolve(path)
			return imported != nil && imported.Reaches(dir, known)
		})
	}
	return known[p]
}

// Inputs lists the paths that AddTo covers besides the package's own sources,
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
