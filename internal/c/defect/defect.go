// Package defect is the one table of what the C analyzers report: which rules
// are the same defect, and which of them report where a path ends.
//
// A defect that several analyzers find is one finding. Its rule is part of its
// fingerprint, which users store, so an [Order] decides whose name it keeps.
package defect

import (
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
)

// The analyzers that report C defects.
const (
	CodeChecker = "codechecker"
	Compiler    = "compiler"
	ClangTidy   = "clang-tidy"
	Cppcheck    = "cppcheck"
	Own         = "c"
)

// An engine is a program that has rules. Several analyzers may run one.
type engine int

const (
	clangAnalyzer engine = iota
	warnings
	tidyChecks
	cppcheck
	own
)

// A spelling is how an analyzer names the rules of an engine: with prefix in
// place of the omitted start of their own names.
type spelling struct {
	engine          engine
	prefix, omitted string
}

// spellings lists each analyzer's engines, the one whose name is kept first.
var spellings = map[string][]spelling{
	CodeChecker: {
		{clangAnalyzer, "", ""}, {warnings, "clang-diagnostic-", ""}, {warnings, "gcc-", "analyzer-"},
		{tidyChecks, "", ""}, {cppcheck, "cppcheck-", ""},
	},
	Compiler:  {{warnings, "-W", ""}},
	ClangTidy: {{clangAnalyzer, "clang-analyzer-", ""}, {warnings, "clang-diagnostic-", ""}, {tidyChecks, "", ""}},
	Cppcheck:  {{cppcheck, "", ""}},
	Own:       {{own, "", ""}},
}

// spellingOf finds the spelling of one of an analyzer's rules.
func spellingOf(analyzer, id string) (found spelling, ok bool) {
	for _, s := range spellings[analyzer] {
		// Of the rules without a prefix, only the analyzer's checkers have a dot.
		isChecker := s.engine == clangAnalyzer && s.prefix == ""
		if strings.HasPrefix(id, s.prefix) && (!isChecker || strings.Contains(id, ".")) && (!ok || len(s.prefix) > len(found.prefix)) {
			found, ok = s, true
		}
	}
	return found, ok
}

// An Order lists the analyzers, first the one whose name a shared defect keeps.
type Order []string

// Standard is the order of analyzers that were all asked for.
var Standard = Order{CodeChecker, Compiler, ClangTidy, Cppcheck, Own}

// Demote returns the order with an analyzer last. One that runs only by default
// goes there, so that installing its tool renames no finding.
func (o Order) Demote(analyzer string) Order {
	return append(slices.DeleteFunc(slices.Clone(o), func(name string) bool { return name == analyzer }), analyzer)
}

// Describe returns what the table knows of a rule, and the rules that it yields to.
func (o Order) Describe(analyzer, id string) diffgate.Rule {
	rule := diffgate.Rule{ID: id}
	spelled, ok := spellingOf(analyzer, id)
	if !ok {
		return rule
	}
	name := spelled.omitted + strings.TrimPrefix(id, spelled.prefix)
	same := slices.DeleteFunc(slices.Clone(table), func(d defect) bool { return !slices.Contains(d.rulesOf(spelled.engine), name) })
	var summaries []string
	for _, d := range same {
		summaries = append(summaries, d.summary)
		rule.Tags = append(rule.Tags, "external/cwe/cwe-"+d.cwe)
		rule.PathEnd = rule.PathEnd || d.pathEnd
	}
	rule.Summary, rule.Tags = strings.Join(summaries, ". "), slices.Compact(rule.Tags)
	if len(same) == 1 && same[0].bad != "" {
		rule.Bad, rule.Good, rule.Language = same[0].bad, same[0].good, "c"
	}
	if certain, ok := whenCertain[name]; ok {
		rule.WhenCertain = analyzer + "/" + spelled.prefix + strings.TrimPrefix(certain, spelled.omitted)
	}
	rule.YieldsTo = o.before(analyzer, spelled, name, same)
	return rule
}

// before lists the rules that report the same as one, and come before it.
func (o Order) before(analyzer string, spelled spelling, name string, same []defect) (rules []string) {
	for _, other := range o {
		for _, s := range spellings[other] {
			if other == analyzer && s == spelled {
				slices.Sort(rules)
				return slices.Compact(rules)
			}
			var names []string
			if s.engine == spelled.engine {
				names = append(names, name)
			}
			for _, d := range same {
				names = append(names, d.rulesOf(s.engine)...)
			}
			for _, name := range names {
				if rest, ok := strings.CutPrefix(name, s.omitted); ok {
					rules = append(rules, other+"/"+s.prefix+rest)
				}
			}
		}
	}
	return nil
}

// Explain fills in what a finding's rule and message say of it: whether the
// tool only suspects it, and which variable it is about.
func Explain(analyzer string, f *diffgate.Finding) {
	spelled, _ := spellingOf(analyzer, f.Rule)
	_, suspects := whenCertain[spelled.omitted+strings.TrimPrefix(f.Rule, spelled.prefix)]
	f.Possible = f.Possible || suspects || strings.HasPrefix(f.Message, "Possible ") || strings.HasPrefix(f.Message, "Either the condition")
	if f.Subject == "" && spelled.engine != cppcheck {
		f.Subject = subject(f.Message)
	}
}

// leads are the words after which a compiler quotes a variable or a callee.
// After others it mostly quotes a type.
var leads = []string{"pointed to by", "variable", "parameter", "field", "pointer", "function", "stored to", "leak of", "free' of", "NULL"}

func subject(message string) string {
	parts := strings.Split(message, "'")
	for i := 1; i < len(parts)-1; i += 2 {
		before := strings.TrimSpace(strings.Join(parts[:i], "'"))
		isLed := slices.ContainsFunc(leads, func(lead string) bool { return strings.HasSuffix(before, lead) })
		if (isLed || before == "") && !strings.Contains(parts[i], " ") {
			return parts[i]
		}
	}
	return ""
}
