package cli_test

import (
	"context"
	"path"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/diffgate/cli"
)

var images = &diffgate.Analyzer{
	Name: "images",
	Units: func(_ context.Context, pass *diffgate.Pass) (units []*diffgate.Unit, _ error) {
		for _, file := range pass.Tree.Files() {
			if path.Base(file.Path) == "Dockerfile" && pass.Tree.HoldsUnits(file.Path) {
				units = append(units, &diffgate.Unit{ID: file.Path, Key: file.Path + " " + file.ID, Files: []string{file.Path}})
			}
		}
		return units, nil
	},
	Analyze: func(_ context.Context, pass *diffgate.Pass, units []*diffgate.Unit) error {
		for _, unit := range units {
			data, err := pass.Tree.Read(unit.ID)
			if err != nil {
				return err
			}
			var outcome diffgate.Outcome
			for i, line := range strings.Split(string(data), "\n") {
				if strings.HasPrefix(line, "FROM ") && strings.Contains(line, ":latest") {
					outcome.Findings = append(outcome.Findings, diffgate.Finding{
						Rule: "latest", Severity: diffgate.SeverityWarning,
						Path: unit.ID, Line: i + 1, Message: "pin the image to a version",
					})
				}
			}
			pass.Report(unit, outcome)
		}
		return nil
	},
}

// An analyzer for another kind of file gets pairing, the cache and every
// output from the gate.
func ExampleCommand_analyzer() {
	cli.Command{Analyzers: []*diffgate.Analyzer{images}}.Main()
}
