package ci

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/rhysd/actionlint"

	"github.com/diffgate/diffgate/analyzers/ci/internal/recipe"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/text/decode"
)

// A job is all that the analysis of one file may look at. Its unit's key is a
// hash of it.
type job struct {
	candidate
	sourced   map[string]diffgate.File // by the path as the script spells it
	local     map[string]diffgate.File // actions and reusable workflows, by path
	present   []string                 // the files that those actions run
	pipefail  bool                     // a script that may have set it sources this one
	isSourced bool
	make      recipe.Make   // what the Makefiles around this one say
	before    diffgate.File // its version in the base, if that is another

	actionlint   setting
	config       *actionlint.Config
	shellCheck   bool
	shellCheckRC setting
	namesakes    map[string]diffgate.File // see [inventory.namesakes]
}

// A setting is a tool's configuration file. It is zero if there is none.
type setting struct{ path, id string }

func findSetting(tree *diffgate.Tree, names ...string) setting {
	for _, name := range names {
		if file, ok := tree.Lookup(name); ok {
			return setting{file.Path, file.ID}
		}
	}
	return setting{}
}

func (o Options) units(_ context.Context, pass *diffgate.Pass) ([]*diffgate.Unit, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	v, err := o.takeInventory(pass)
	if err != nil {
		return nil, err
	}
	configFile := findSetting(pass.Tree, actionlintFiles...)
	config, err := readConfig(pass.Tree, configFile)
	if err != nil {
		return nil, err
	}

	var jobs []*job
	underPipefail := map[string]bool{} // has each file that is sourced
	makeSettings := v.makeSettings()
	for _, name := range slices.Sorted(maps.Keys(v.files)) {
		j := &job{candidate: v.files[name], sourced: v.sourcedBy(name), make: makeSettings[name]}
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
		if o.ShellCheck && !j.kind.isRecipe() {
			j.shellCheck, j.shellCheckRC, j.namesakes = true, findShellCheckRC(pass.Tree, name), v.namesakes(name, j.sourced)
		}
		if _, isChanged := slices.BinarySearch(pass.Changed, name); isChanged {
			if before, ok := pass.Base.Lookup(name); ok && before.ID != j.ID && !before.Ignored {
				j.before = before
			}
		}
		jobs = append(jobs, j)
	}
	units := make([]*diffgate.Unit, len(jobs))
	for i, j := range jobs {
		j.pipefail, j.isSourced = underPipefail[j.Path]
		units[i] = j.unit()
	}
	return units, nil
}

func readConfig(tree *diffgate.Tree, file setting) (*actionlint.Config, error) {
	if file.path == "" {
		return nil, nil
	}
	data, err := tree.Read(file.path)
	if err != nil {
		return nil, err
	}
	config, err := actionlint.ParseConfig([]byte(decode.Text(data)))
	if err != nil {
		return nil, &diffgate.Failure{Kind: diffgate.FailureBroken, Path: file.path, Message: fmt.Sprintf("%s: %v", file.path, err), Remedy: "repair or remove the file"}
	}
	return config, nil
}

func (j *job) unit() *diffgate.Unit {
	key := cache.NewKey("ci").
		Add("file", j.Path, j.ID, string(j.kind)).
		Add("before", j.before.ID).
		Add("options", fmt.Sprint(j.pipefail, j.isSourced, j.make)).
		Add("present", j.present...).
		Add("actionlint", j.actionlint.id).
		Add("shellcheck", strconv.FormatBool(j.shellCheck), j.shellCheckRC.id)
	var inputs []string
	for _, files := range []map[string]diffgate.File{j.local, j.sourced, j.namesakes} {
		for _, name := range slices.Sorted(maps.Keys(files)) {
			key.Add("input", name, files[name].ID)
			inputs = append(inputs, files[name].Path)
		}
	}
	id := j.Path
	if j.kind.isRecipe() {
		id += " (recipes)" // a unit that bears a file's name makes all its lines count as code
	}
	return &diffgate.Unit{
		ID: id, Key: key.String(), Files: []string{j.Path}, Cost: j.Size, Data: j,
		Inputs: func() []string { return slices.Concat(inputs, j.present) },
	}
}
