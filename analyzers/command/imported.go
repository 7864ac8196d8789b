package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/sarif"
)

// importedUnits returns one unit, whose Data is already its outcome.
func (t *linter) importedUnits(_ context.Context, pass *diffgate.Pass) ([]*diffgate.Unit, error) {
	name := t.HeadSARIF
	if pass.Side != diffgate.SideHead {
		name = t.BaseSARIF
	}
	var outcome diffgate.Outcome
	if name == "" {
		outcome.Failure = &diffgate.Failure{Kind: diffgate.FailureSkipped, Message: "there is no base-sarif"}
	} else if findings, err := t.importFile(pass, name); err != nil {
		outcome.Failure = &diffgate.Failure{Kind: diffgate.FailureBroken, Message: fmt.Sprintf("cannot use %s: %v", name, err)}
		if remedied, ok := errors.AsType[*remediable](err); ok {
			outcome.Failure.Remedy = remedied.remedy
		}
	} else {
		outcome.Findings = findings
	}

	encoded, err := json.Marshal(outcome)
	if err != nil {
		return nil, err
	}
	unit := &diffgate.Unit{ID: t.name, Data: outcome}
	for _, finding := range outcome.Findings {
		unit.Files = append(unit.Files, finding.Path)
	}
	slices.Sort(unit.Files)
	unit.Files = slices.Compact(unit.Files)
	// Equal reports do not prove that nothing is new: one defect may have taken
	// the place of another, or both files may be missing.
	unit.Key = cache.NewKey("imported").Add("side", fmt.Sprint(pass.Side)).Add("outcome", string(encoded)).String()
	return []*diffgate.Unit{unit}, nil
}

func reportImported(_ context.Context, pass *diffgate.Pass, units []*diffgate.Unit) error {
	for _, unit := range units {
		pass.Report(unit, unit.Data.(diffgate.Outcome))
	}
	return nil
}

func (t *linter) importFile(pass *diffgate.Pass, name string) ([]diffgate.Finding, error) {
	data, err := readInside(pass.Head.Root(), name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &remediable{errors.New("it does not exist"), "run the tool that writes it before diffgate"}
	} else if err != nil {
		return nil, err
	}
	report, err := sarif.Read(data)
	if err != nil {
		return nil, err
	}
	t.rules.add(report.Rules)
	places := newPlacer(pass.Tree, pass.Head.Root(), t.Dir)
	places.countsCharacters = true
	findings, err := places.placeAll(report.Findings, t.name)
	if dropped := len(report.Findings) - len(findings); err == nil && dropped > 0 && pass.Side == diffgate.SideHead {
		pass.Noticef("%s: left out %d of its findings, which lie in no file of the repository", name, dropped)
	}
	return findings, err
}

// readInside reads a file of the work tree, and follows no link out of it.
func readInside(repository, name string) ([]byte, error) {
	root, err := os.OpenRoot(repository)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	info, err := root.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a file")
	case info.Size() > maxReport:
		return nil, errTooLarge
	}
	return root.ReadFile(name)
}
