package command

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
)

func (t *linter) units(ctx context.Context, pass *diffgate.Pass) ([]*diffgate.Unit, error) {
	t.rules.load(pass, t.rulesKey())
	settings, err := json.Marshal(t.Options)
	if err != nil {
		return nil, err
	}
	shared := cache.NewKey("command").Add("options", string(settings))
	if t.usesDatabase() {
		commands, _, err := t.project.Database(ctx, pass)
		if err != nil {
			return nil, err
		}
		shared.Add("compile commands", commands)
	}
	scripts := t.ownFiles(pass.Tree)
	for _, name := range slices.Concat(scripts, t.Ignored) {
		file, _ := pass.Tree.Lookup(name)
		shared.Add("tool", name, file.ID)
	}

	var judged []diffgate.File
	var inputs []string
	for _, file := range pass.Tree.Files() {
		covered := matchesAny(t.Files, file.Path)
		if covered && !file.Link && pass.Tree.HoldsUnits(file.Path) {
			judged = append(judged, file)
		}
		// A tool that runs once reads excluded and vendored files too.
		isInput := matchesAny(t.Inputs, file.Path) || covered && !t.uses(oneFile)
		if isInput {
			inputs = append(inputs, file.Path)
		}
		if isInput || matchesAny(t.Config, file.Path) {
			target, _ := pass.Tree.Lookup(file.Path)
			shared.Add("input", file.Path, file.ID, target.ID)
		}
	}
	if len(judged) == 0 {
		if pass.Side == diffgate.SideHead {
			pass.Noticef("%s judges no file: nothing matches %s", t.name, strings.Join(t.Files, ", "))
		}
		return nil, nil
	}

	common, others := shared.String(), func() []string { return scripts }
	if !t.uses(oneFile) {
		unit := &diffgate.Unit{ID: t.name, Files: inputs, Inputs: others}
		names := make([]string, len(judged))
		for i, file := range judged {
			names[i] = file.Path
			unit.Cost += file.Size
		}
		unit.Key, unit.Data = cache.NewKey(common).Add("judged", names...).String(), names
		return []*diffgate.Unit{unit}, nil
	}
	units := make([]*diffgate.Unit, len(judged))
	for i, file := range judged {
		units[i] = &diffgate.Unit{
			ID:     file.Path,
			Key:    cache.NewKey(common).Add("file", file.Path, file.ID).String(),
			Files:  append([]string{file.Path}, inputs...),
			Inputs: others,
			Cost:   file.Size,
			Data:   []string{file.Path},
		}
	}
	return units, nil
}
