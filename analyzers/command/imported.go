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
	"github.com/diffgate/diffgate/internal/sariflog"
	"github.com/diffgate/diffgate/internal/text/decode"
	"github.com/diffgate/diffgate/internal/tool"
)

// importedUnits returns one unit, whose Data is already its outcome.
func (t *linter) importedUnits(_ context.Context, pass *diffgate.Pass) ([]*diffgate.Unit, error) {
	name := t.HeadSARIF
	if pass.Side != diffgate.SideHead {
		name = t.BaseSARIF
	}
	outcome := diffgate.Outcome{Failure: &diffgate.Failure{Kind: diffgate.FailureSkipped, Message: "there is no base-sarif"}}
	if name != "" {
		var err error
		if outcome, err = t.importFile(pass, name); err != nil {
			outcome.Failure = diffgate.FailureOf(err)
			outcome.Failure.Message = fmt.Sprintf("cannot use %s: %s", name, outcome.Failure.Message)
		}
	}

	encoded, err := json.Marshal(outcome)
	if err != nil {
		return nil, err
	}
	unit := &diffgate.Unit{ID: t.name, Data: outcome}
	for _, finding := range outcome.Findings {
		unit.Files = append(unit.Files, finding.Path)
	}
	for _, gap := range outcome.Gaps {
		unit.Files = append(unit.Files, gap.Path)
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

func (t *linter) importFile(pass *diffgate.Pass, name string) (diffgate.Outcome, error) {
	data, err := readReport(pass.Head.Root(), name)
	if errors.Is(err, fs.ErrNotExist) {
		return diffgate.Outcome{}, broken("it does not exist", "run the tool that writes it before diffgate")
	} else if err != nil {
		return diffgate.Outcome{}, err
	}
	log, err := sariflog.Parse(decode.Text(data))
	if err != nil {
		return diffgate.Outcome{}, err
	}
	t.rules.add(log.Rules)
	places := &placer{tree: pass.Tree, tool: t.name, dir: t.Dir}
	return places.outcome(log, nil)
}

const remedyTooLarge = "leave out generated code or noisy rules"

// readReport reads a file in a folder, and follows no link out of it.
func readReport(dir, name string) ([]byte, error) {
	root, err := os.OpenRoot(dir)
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
	case info.Size() > tool.MaxOutput:
		return nil, broken(fmt.Sprintf("the report is larger than %d MiB", tool.MaxOutput>>20), remedyTooLarge)
	}
	return root.ReadFile(name)
}
