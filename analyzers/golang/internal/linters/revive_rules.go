package linters

import (
	"slices"
	"strings"

	"github.com/mgechev/revive/lint"
	"github.com/mgechev/revive/rule"
)

// Revive's own lists hold one instance of each rule for the whole process.

func defaultReviveRules() []lint.Rule {
	return []lint.Rule{
		new(rule.BlankImportsRule), new(rule.ContextAsArgumentRule), new(rule.ContextKeysType), new(rule.DotImportsRule),
		new(rule.EmptyBlockRule), new(rule.ErrorNamingRule), new(rule.ErrorReturnRule), new(rule.ErrorStringsRule),
		new(rule.ErrorfRule), new(rule.ExportedRule), new(rule.IncrementDecrementRule), new(rule.IndentErrorFlowRule),
		new(rule.PackageCommentsRule), new(rule.RangeRule), new(rule.ReceiverNamingRule), new(rule.RedefinesBuiltinIDRule),
		new(rule.SuperfluousElseRule), new(rule.TimeNamingRule), new(rule.UnexportedReturnRule), new(rule.UnreachableCodeRule),
		new(rule.UnusedParamRule), new(rule.VarDeclarationsRule), new(rule.VarNamingRule),
	}
}

func allReviveRules() []lint.Rule {
	return append(defaultReviveRules(),
		new(rule.AddConstantRule), new(rule.ArgumentsLimitRule), new(rule.AtomicRule), new(rule.BannedCharsRule),
		new(rule.BareReturnRule), new(rule.BoolLiteralRule), new(rule.CallToGCRule), new(rule.CognitiveComplexityRule),
		new(rule.CommentSpacingsRule), new(rule.CommentsDensityRule), new(rule.ConfusingNamingRule), new(rule.ConfusingResultsRule),
		new(rule.ConstantLogicalExprRule), new(rule.CyclomaticRule), new(rule.DataRaceRule), new(rule.DeepExitRule),
		new(rule.DeferRule), new(rule.DuplicatedImportsRule), new(rule.EarlyReturnRule), new(rule.EmptyLinesRule),
		new(rule.EnforceMapStyleRule), new(rule.EnforceRepeatedArgTypeStyleRule), new(rule.EnforceSliceStyleRule),
		new(rule.EnforceSwitchStyleRule), new(rule.EpochNamingRule), new(rule.FileHeaderRule), new(rule.FileLengthLimitRule),
		new(rule.FilenameFormatRule), new(rule.FlagParamRule), new(rule.ForbiddenCallInWgGoRule), new(rule.FunctionLength),
		new(rule.FunctionResultsLimitRule), new(rule.GetReturnRule), new(rule.IdenticalBranchesRule),
		new(rule.IdenticalIfElseIfBranchesRule), new(rule.IdenticalIfElseIfConditionsRule), new(rule.IdenticalSwitchBranchesRule),
		new(rule.IdenticalSwitchConditionsRule), new(rule.IfReturnRule), new(rule.ImportAliasNamingRule),
		new(rule.ImportShadowingRule), new(rule.ImportsBlocklistRule), new(rule.InefficientMapLookupRule),
		new(rule.LineLengthLimitRule), new(rule.MaxControlNestingRule), new(rule.MaxPublicStructsRule), new(rule.ModifiesParamRule),
		new(rule.ModifiesValRecRule), new(rule.NestedStructs), new(rule.OptimizeOperandsOrderRule),
		new(rule.PackageDirectoryMismatchRule), new(rule.PackageNamingRule), new(rule.RangeValAddress),
		new(rule.RangeValInClosureRule), new(rule.RedundantBuildTagRule), new(rule.RedundantImportAlias),
		new(rule.RedundantTestMainExitRule), new(rule.StringFormatRule), new(rule.StringOfIntRule), new(rule.StructTagRule),
		new(rule.TimeDateRule), new(rule.TimeEqualRule), new(rule.UncheckedTypeAssertionRule), new(rule.UnconditionalRecursionRule),
		new(rule.UnexportedNamingRule), new(rule.UnhandledErrorRule), new(rule.UnnecessaryFormatRule), new(rule.UnnecessaryIfRule),
		new(rule.UnnecessaryStmtRule), new(rule.UnsecureURLSchemeRule), new(rule.UnusedReceiverRule), new(rule.UseAnyRule),
		new(rule.UseErrorsNewRule), new(rule.UseFmtPrintRule), new(rule.UseSlicesSort), new(rule.UseWaitGroupGoRule),
		new(rule.UselessBreak), new(rule.UselessFallthroughRule), new(rule.WaitGroupByValueRule),
	)
}

var (
	typedReviveRules = strings.Fields(`atomic context-keys-type epoch-naming errorf inefficient-map-lookup modifies-value-receiver
		range-val-address string-of-int time-equal time-naming unexported-return unhandled-error var-declaration`)

	measuringReviveRules = strings.Fields(`argument-limit cognitive-complexity comments-density cyclomatic file-length-limit
		function-length function-result-limit max-public-structs`)
)

func reviveNeedsTypes(r lint.Rule) bool { return slices.Contains(typedReviveRules, r.Name()) }

func reviveChecks() (checks []Check) {
	for _, r := range allReviveRules() {
		checks = append(checks, Check{
			Name: r.Name(), Summary: "revive's rule " + r.Name(), Measures: slices.Contains(measuringReviveRules, r.Name()),
		})
	}
	return checks
}
