package clangtidy

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/defect"
	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/tool"
)

func (a *analyzer) describe(id string) diffgate.Rule {
	rule := a.project.Order().Describe(defect.ClangTidy, id)
	rule.Severity = diffgate.SeverityWarning
	if checker, ok := strings.CutPrefix(id, "clang-analyzer-"); ok {
		rule.Summary = cmp.Or(rule.Summary, "The checker "+checker+" of clang's static analyzer")
		rule.URL = "https://clang.llvm.org/docs/analyzer/checkers.html#" + strings.ToLower(strings.ReplaceAll(checker, ".", "-"))
	} else if warning, ok := strings.CutPrefix(id, "clang-diagnostic-"); ok {
		rule.Summary = "clang's warning -W" + warning
		rule.URL = "https://clang.llvm.org/docs/DiagnosticsReference.html#w" + warning
	} else if module, name, ok := strings.Cut(id, "-"); ok {
		rule.Summary = "clang-tidy's " + module + " check for " + strings.ReplaceAll(name, "-", " ")
		rule.URL = "https://clang.llvm.org/extra/clang-tidy/checks/" + module + "/" + name + ".html"
	}
	return rule
}

// rules lists the checks of the installed clang-tidy.
func (a *analyzer) rules(ctx context.Context) ([]diffgate.Rule, error) {
	program, err := cproject.FindTool(a.options.Program)
	if err != nil {
		return nil, err
	}
	out, err := tool.Command{Args: []string{program, "--list-checks", "--config={Checks: '*'}"}, Timeout: time.Minute}.Run(ctx)
	if err != nil {
		return nil, err
	}
	_, list, ok := strings.Cut(string(out.Stdout), "Enabled checks:")
	if !ok {
		return nil, fmt.Errorf("`%s --list-checks` listed none (exit status %d)", program, out.ExitCode)
	}
	var rules []diffgate.Rule
	for id := range strings.FieldsSeq(list) {
		rules = append(rules, a.describe(id))
	}
	return rules, nil
}
