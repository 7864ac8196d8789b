package codechecker

import (
	"context"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
)

func severityOf(level string) diffgate.Severity {
	switch level {
	case "CRITICAL", "HIGH":
		return diffgate.SeverityError
	case "LOW", "STYLE":
		return diffgate.SeverityNote
	}
	return diffgate.SeverityWarning
}

// known holds what CodeChecker does not say about its commonest checkers.
var known = map[string]diffgate.Rule{
	"core.CallAndMessage":                {Summary: "A call through a null pointer, or with an uninitialized argument", Tags: cwe("457")},
	"core.DivideZero":                    {Summary: "A division by zero", Tags: cwe("369")},
	"core.NonNullParamChecker":           {Summary: "Null is passed for a parameter that must not be null", Tags: cwe("476")},
	"core.NullDereference":               {Summary: "A null pointer is dereferenced", Tags: cwe("476")},
	"core.StackAddressEscape":            {Summary: "The address of a local variable outlives its function", Tags: cwe("562")},
	"core.UndefinedBinaryOperatorResult": {Summary: "An operand is uninitialized, or the result is undefined", Tags: cwe("457")},
	"core.uninitialized.Assign":          {Summary: "An uninitialized value is assigned", Tags: cwe("457")},
	"core.uninitialized.Branch":          {Summary: "A branch depends on an uninitialized value", Tags: cwe("457")},
	"core.uninitialized.UndefReturn":     {Summary: "An uninitialized value is returned", Tags: cwe("457")},
	"deadcode.DeadStores":                {Summary: "A stored value is never read", Tags: cwe("563")},
	"cplusplus.NewDelete":                {Summary: "Memory is used after delete, or deleted twice", Tags: cwe("416")},

	"unix.Malloc":              {Summary: "Memory leaks, is used after free, or is freed twice", Tags: cwe("401"), PathEnd: true},
	"unix.Stream":              {Summary: "A stream leaks, or is used after it was closed", Tags: cwe("775"), PathEnd: true},
	"alpha.unix.Stream":        {Summary: "A stream leaks, or is used after it was closed", Tags: cwe("775"), PathEnd: true},
	"alpha.unix.SimpleStream":  {Summary: "A stream leaks, or is closed twice", Tags: cwe("775"), PathEnd: true},
	"cplusplus.NewDeleteLeaks": {Summary: "Memory from new leaks", Tags: cwe("401"), PathEnd: true},
	"valist.Unterminated":      {Summary: "A va_list is started and never ended", PathEnd: true},
	"security.VAList":          {Summary: "A va_list is used before va_start, or never ended", PathEnd: true},
	"osx.cocoa.RetainCount":    {Summary: "A counted reference leaks, or is released too often", PathEnd: true},
	"gcc-malloc-leak":          {Summary: "Memory leaks", PathEnd: true, YieldsTo: own("unix.Malloc")},
	"gcc-file-leak":            {Summary: "A stream leaks", PathEnd: true, YieldsTo: own("unix.Stream")},
	"gcc-fd-leak":              {Summary: "A file descriptor leaks", PathEnd: true},

	"cppcheck-memleak":                   {Summary: "Memory leaks", PathEnd: true, YieldsTo: own("unix.Malloc", "cplusplus.NewDeleteLeaks")},
	"cppcheck-resourceLeak":              {Summary: "A file or another resource leaks", PathEnd: true, YieldsTo: own("unix.Stream", "alpha.unix.Stream")},
	"cppcheck-va_end_missing":            {Summary: "A va_list is started and never ended", PathEnd: true, YieldsTo: own("valist.Unterminated", "security.VAList")},
	"cppcheck-doubleFree":                {Summary: "Memory is freed twice", YieldsTo: own("unix.Malloc", "cplusplus.NewDelete")},
	"cppcheck-deallocuse":                {Summary: "Memory is used after it was freed", YieldsTo: own("unix.Malloc", "cplusplus.NewDelete")},
	"cppcheck-deallocret":                {Summary: "Freed memory is returned", YieldsTo: own("unix.Malloc", "cplusplus.NewDelete")},
	"cppcheck-nullPointer":               {Summary: "A null pointer is dereferenced", YieldsTo: own("core.NullDereference", "core.NonNullParamChecker")},
	"cppcheck-nullPointerRedundantCheck": {Summary: "A pointer is dereferenced where a check says that it may be null", YieldsTo: own("core.NullDereference", "core.NonNullParamChecker")},
	"cppcheck-zerodiv":                   {Summary: "A division by zero", YieldsTo: own("core.DivideZero")},
	"cppcheck-zerodivcond":               {Summary: "A division where a check says that the divisor may be zero", YieldsTo: own("core.DivideZero")},
	"cppcheck-returnDanglingLifetime":    {Summary: "A pointer to a local variable is returned", YieldsTo: own("core.StackAddressEscape")},
	"cppcheck-uninitvar": {Summary: "An uninitialized variable is read", YieldsTo: own("core.uninitialized.Assign",
		"core.uninitialized.Branch", "core.uninitialized.UndefReturn", "core.UndefinedBinaryOperatorResult", "core.CallAndMessage")},
}

func cwe(number string) []string { return []string{"external/cwe/cwe-" + number} }

func own(checkers ...string) []string {
	rules := make([]string, len(checkers))
	for i, checker := range checkers {
		rules[i] = "codechecker/" + checker
	}
	return rules
}

func describe(id string) diffgate.Rule {
	rule := known[id]
	rule.ID = id
	group, name, hyphenated := strings.Cut(id, "-")
	warning, isWarning := strings.CutPrefix(id, "clang-diagnostic-")
	switch {
	case isWarning:
		rule.Summary = "Clang's warning -W" + warning
		rule.URL = "https://clang.llvm.org/docs/DiagnosticsReference.html#w" + warning
	case group == cppcheck || group == "gcc" || group == "infer":
	case hyphenated:
		rule.URL = "https://clang.llvm.org/extra/clang-tidy/checks/" + group + "/" + name + ".html"
	case strings.Contains(id, "."):
		rule.URL = "https://clang.llvm.org/docs/analyzer/checkers.html#" + strings.ToLower(strings.ReplaceAll(id, ".", "-"))
	}
	return rule
}

// listRules asks CodeChecker for the checkers of the analyzers that are installed.
func listRules(ctx context.Context) ([]diffgate.Rule, error) {
	program, err := findCodeChecker()
	if err != nil {
		return nil, err
	}
	tools := &toolchain{program: program, analyzers: map[string]string{}}
	for _, name := range []string{clangSA, clangTidy, cppcheck} {
		if found, err := findAnalyzer(name); err == nil {
			tools.analyzers[name] = found
		}
	}
	var checkers []struct {
		Name        string   `json:"name"`
		Description string   `json:"description"`
		Labels      []string `json:"labels"`
	}
	if err := tools.query(ctx, &checkers, "checkers", "--details"); err != nil {
		return nil, err
	}
	rules := make([]diffgate.Rule, len(checkers))
	for i, checker := range checkers {
		rule := describe(checker.Name)
		if rule.Summary == "" {
			rule.Summary = strings.Join(strings.Fields(checker.Description), " ")
		}
		rule.Severity, rule.Optional = severityOf(""), !slices.Contains(checker.Labels, "profile:default")
		for _, label := range checker.Labels {
			if level, ok := strings.CutPrefix(label, "severity:"); ok {
				rule.Severity = severityOf(level)
			}
		}
		rules[i] = rule
	}
	return rules, nil
}
