package ci

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/rhysd/actionlint"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/text/decode"
)

// A job is all that the analysis of one file may look at. Its unit's key is a
// hash of it.
type job struct {
	candidate
	sourced  map[string]diffgate.File // by the path as the script spells it
	local    map[string]diffgate.File // actions and reusable workflows, by path
	present  []string                 // the files that those actions run
	pipefail bool                     // a script that may have set it sources this one

	actionlint   setting
	config       *actionlint.Config
	shellCheck   bool
	shellCheckRC setting
}

// A setting is a tool's configuration file in the head. It is zero if there is none.
type setting struct{ path, id string }

func findSetting(head *diffgate.Tree, names ...string) setting {
	for _, name := range names {
		if file, ok := head.Lookup(name); ok {
			return setting{file.Path, file.ID}
		}
	}
	return setting{}
}

// An inventory is the files of a tree that the analyzer reads.
type inventory struct {
	tree    *diffgate.Tree
	files   map[string]candidate
	digests map[string]digest
}

func (v *inventory) digest(name string) digest { return v.digests[v.files[name].digestKey()] }

func (o Options) units(_ context.Context, pass *diffgate.Pass) ([]*diffgate.Unit, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	v, err := o.takeInventory(pass)
	if err != nil {
		return nil, err
	}
	configFile := findSetting(pass.Head, ".github/actionlint.yaml", ".github/actionlint.yml")
	config, err := readConfig(pass.Head, configFile)
	if err != nil {
		return nil, err
	}

	var jobs []*job
	underPipefail := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(v.files)) {
		j := &job{candidate: v.files[name], sourced: v.sourcedBy(name), shellCheck: o.ShellCheck}
		if j.kind == kindUnknown && v.digest(name).Shebang {
			j.kind = kindScript
			if isTemplateName(name) {
				j.kind = kindTemplate
			}
		}
		if j.kind == kindUnknown || !pass.Tree.HoldsUnits(name) {
			continue
		}
		for _, file := range j.sourced {
			underPipefail[file.Path] = underPipefail[file.Path] || v.digest(name).Pipefail && file.Path != name
		}
		if j.kind == kindWorkflow {
			j.actionlint, j.config = configFile, config
			j.local, j.present = v.usedBy(name)
		}
		if o.ShellCheck {
			j.shellCheckRC = findShellCheckRC(pass.Head, name)
		}
		jobs = append(jobs, j)
	}
	units := make([]*diffgate.Unit, len(jobs))
	for i, j := range jobs {
		j.pipefail = underPipefail[j.Path]
		units[i] = j.unit()
	}
	return units, nil
}

func readConfig(head *diffgate.Tree, file setting) (*actionlint.Config, error) {
	if file.path == "" {
		return nil, nil
	}
	data, err := head.Read(file.path)
	if err != nil {
		return nil, err
	}
	config, err := actionlint.ParseConfig([]byte(decode.Text(data)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w; repair or remove the file", file.path, err)
	}
	return config, nil
}

func (o Options) takeInventory(pass *diffgate.Pass) (*inventory, error) {
	v := &inventory{tree: pass.Tree, files: map[string]candidate{}, digests: map[string]digest{}}
	var found []candidate
	var yamls []diffgate.File // that a GitLab pipeline may include
	for _, file := range pass.Tree.Files() {
		switch k := o.kindOf(file.Path); {
		case file.Link:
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
			included := slices.ContainsFunc(includes, func(glob string) bool {
				return doublestar.MatchUnvalidated(strings.Replace(glob, "**.", "**/*.", 1), file.Path)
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

func (j *job) unit() *diffgate.Unit {
	key := cache.NewKey("ci").
		Add("file", j.Path, j.ID, string(j.kind)).
		Add("pipefail", strconv.FormatBool(j.pipefail)).
		Add("present", j.present...).
		Add("actionlint", j.actionlint.id).
		Add("shellcheck", strconv.FormatBool(j.shellCheck), j.shellCheckRC.id)
	var inputs []string
	for _, files := range []map[string]diffgate.File{j.local, j.sourced} {
		for _, name := range slices.Sorted(maps.Keys(files)) {
			key.Add("input", name, files[name].ID)
			inputs = append(inputs, files[name].Path)
		}
	}
	return &diffgate.Unit{
		ID: j.Path, Key: key.String(), Files: []string{j.Path}, Cost: j.Size, Data: j,
		Inputs: func() []string { return slices.Concat(inputs, j.present) },
	}
}
