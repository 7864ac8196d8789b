package ci

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/analyzers/ci/internal/recipe"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/text/glob"
)

// An inventory is the files of a tree that the analyzer reads.
type inventory struct {
	tree    *diffgate.Tree
	files   map[string]candidate
	digests map[string]digest
}

func (v *inventory) digest(name string) digest { return v.digests[v.files[name].digestKey()] }

func (o Options) takeInventory(pass *diffgate.Pass) (*inventory, error) {
	v := &inventory{tree: pass.Tree, files: map[string]candidate{}, digests: map[string]digest{}}
	var found []candidate
	var yamls []diffgate.File // that a GitLab pipeline may include
	for _, file := range pass.Tree.Files() {
		switch k := o.kindOf(file.Path); {
		case file.Link, k.isRecipe() && file.Size > maxFileSize:
		case k == kindAction || k != kindNone && pass.Tree.HoldsUnits(file.Path):
			found = append(found, candidate{file, k})
		case strings.HasSuffix(file.Path, ".yml") || strings.HasSuffix(file.Path, ".yaml"):
			yamls = append(yamls, file)
		}
	}
	for len(found) > 0 {
		digests, err := survey(pass, found)
		if err != nil {
			return nil, err
		}
		maps.Copy(v.digests, digests)
		var includes []string
		for _, file := range found {
			v.files[file.Path] = file
			if file.kind == kindGitLab {
				includes = append(includes, v.digest(file.Path).Uses...)
			}
		}
		found = nil
		yamls = slices.DeleteFunc(yamls, func(file diffgate.File) bool {
			included := slices.ContainsFunc(includes, func(pattern string) bool {
				return glob.Match(strings.Replace(pattern, "**.", "**/*.", 1), file.Path)
			})
			if included {
				found = append(found, candidate{file, kindGitLab})
			}
			return included
		})
	}
	return v, nil
}

// sourcedBy finds the files that a script sources, and those that they source.
func (v *inventory) sourcedBy(name string) map[string]diffgate.File {
	sourced := map[string]diffgate.File{}
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		for _, spelled := range v.digest(queue[0]).Sources {
			if _, seen := sourced[spelled]; seen {
				continue
			}
			if file, ok := findSourced(v.tree, queue[0], spelled); ok {
				sourced[spelled] = file
				queue = append(queue, file.Path)
			}
		}
	}
	return sourced
}

func (v *inventory) usedBy(workflow string) (local map[string]diffgate.File, present []string) {
	local = map[string]diffgate.File{}
	for _, name := range v.digest(workflow).Uses {
		file, ok := v.tree.Lookup(name)
		if _, seen := local[name]; seen || !ok || !filepath.IsLocal(name) {
			continue
		}
		local[name] = file
		if v.files[file.Path].kind != kindAction {
			continue
		}
		for _, program := range v.digest(file.Path).Uses {
			program = path.Join(path.Dir(name), program)
			if _, ok := v.tree.Lookup(program); ok && filepath.IsLocal(program) {
				present = append(present, program)
			}
		}
	}
	return local, present
}

// namesakes finds the scripts that a file may source through a search path,
// such as ShellCheck's source-path.
func (v *inventory) namesakes(name string, sourced map[string]diffgate.File) map[string]diffgate.File {
	const most = 8
	found := map[string]diffgate.File{}
	for _, spelled := range v.digest(name).Sources {
		if _, isFound := sourced[spelled]; isFound {
			continue
		}
		for _, file := range v.tree.Files() {
			if strings.HasSuffix(file.Path, path.Join("/", spelled)) && !file.Link && file.Size <= maxFileSize && len(found) < most {
				found[file.Path] = file
			}
		}
	}
	return found
}

// makeSettings returns, for each Makefile, what the others say that make may
// read along with it: those that it includes, those that include it, and theirs.
func (v *inventory) makeSettings() map[string]recipe.Make {
	settings := map[string]recipe.Make{}
	for name, file := range v.files {
		if file.kind != kindMakefile {
			continue
		}
		family := []string{name}
		for i := 0; i < len(family); i++ {
			for _, spelled := range v.digest(family[i]).Uses {
				if included, ok := findSourced(v.tree, family[i], spelled); ok && !slices.Contains(family, included.Path) {
					family = append(family, included.Path)
				}
			}
		}
		for _, speaker := range family {
			said := v.digest(speaker).Make
			if said == (recipe.Make{}) {
				continue
			}
			for _, member := range family {
				if member != speaker {
					settings[member] = settings[member].With(said)
				}
			}
		}
	}
	// Which Makefile includes a fragment is often up to a wildcard or a variable.
	for name, file := range v.files {
		for dir := name; file.kind == kindMakefile && path.Ext(name) == ".mk" && dir != "."; {
			dir = path.Dir(dir)
			above := path.Join(dir, "Makefile")
			settings[name] = settings[name].With(settings[above]).With(v.digest(above).Make)
		}
	}
	return settings
}
