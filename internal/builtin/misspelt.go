package builtin

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/config"
)

// MisspeltRules returns a notice for each entry of the key "rules" that can
// match nothing. An outside tool's rules depend on its release, so only the
// analyzers inside the binary are held to their lists.
func MisspeltRules(ctx context.Context, r Request) (notices []string) {
	if len(r.Config.Rules) == 0 {
		return nil
	}
	// A misspelt entry must not keep its analyzer from listing the right names.
	entries := r.Config.Rules
	r.Analyzers, r.Config = nil, &config.Config{Sections: r.Config.Sections}
	analyzers, _ := Every(r)
	defined, _ := toolAnalyzers(r.newSetup("", nil, nil))
	var names []string
	for _, analyzer := range slices.Concat(analyzers, defined) {
		names = append(names, analyzer.Name)
	}
	for _, entry := range entries {
		prefix, id, isQualified := strings.Cut(string(entry.Match), "/")
		var err error
		switch i := slices.Index(names, prefix); {
		case !isQualified && len(defined) == 0 && !entry.Match.IsPattern():
			err = nearMiss(ctx, prefix, analyzers)
		case !isQualified || config.Glob(prefix).IsPattern():
		case i < 0 && len(defined) == 0: // a tool's rule may have a slash of its own
			err = config.Unknown("analyzer", prefix, names)
		case i >= 0 && i < len(analyzers) && !entry.Match.IsPattern():
			if known := listedRules(ctx, analyzers[i]); len(known) > 0 && !slices.Contains(known, id) && !isOpenEnded(analyzers[i], id) {
				err = config.Unknown("rule", id, known)
			}
		}
		if err != nil {
			notices = append(notices, fmt.Sprintf("the entry %q of rules has no effect: %v", entry.Match, err))
		}
	}
	return notices
}

// nearMiss judges a name that could be any analyzer's: it is misspelt only if
// it is very like one that we know.
func nearMiss(ctx context.Context, id string, analyzers []*diffgate.Analyzer) error {
	var known []string
	for _, analyzer := range analyzers {
		known = append(known, listedRules(ctx, analyzer)...)
	}
	if slices.Contains(known, id) || !config.IsNearMiss(id, known) {
		return nil
	}
	return config.Unknown("rule", id, known)
}

// isOpenEnded reports whether an analyzer describes a rule that it does not
// list, as ci does ShellCheck's.
func isOpenEnded(analyzer *diffgate.Analyzer, id string) bool {
	if analyzer.Describe == nil {
		return false
	}
	rule := analyzer.Describe(id)
	return rule.Summary != "" || rule.URL != ""
}

func listedRules(ctx context.Context, analyzer *diffgate.Analyzer) (ids []string) {
	if analyzer.Rules == nil || RunsPrograms(analyzer) {
		return nil
	}
	rules, _ := analyzer.Rules(ctx) // the run itself reports bad settings
	for _, rule := range rules {
		linter, _, _ := strings.Cut(rule.ID, "/")
		ids = append(ids, slices.Compact([]string{rule.ID, linter})...)
	}
	return ids
}
