package cppcheck

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/cproject"
	"github.com/diffgate/diffgate/internal/tool"
)

// A family is rules that report one kind of defect.
type family struct {
	ids       string // separated by spaces
	summary   string
	cwe       string
	pathEnd   bool
	checkers  string // of clang's analyzer that report the same
	warnings  string // of the compilers that report the same
	bad, good string
}

var families = []family{
	{
		ids: "memleak leakNoVarFunctionCall leakReturnValNotUsed", summary: "Allocated memory is never freed",
		cwe: "401", pathEnd: true, checkers: "unix.Malloc cplusplus.NewDeleteLeaks", warnings: "analyzer-malloc-leak",
		bad:  "char *buf = malloc(size);\nif (load(name) < 0)\n\treturn -1;",
		good: "char *buf = malloc(size);\nif (load(name) < 0) {\n\tfree(buf);\n\treturn -1;\n}",
	},
	{
		ids: "resourceLeak", summary: "An open file or other resource is never closed",
		cwe: "775", pathEnd: true, checkers: "unix.Stream", warnings: "analyzer-file-leak analyzer-fd-leak",
	},
	{ids: "va_end_missing", summary: "A va_list is never ended", cwe: "664", pathEnd: true, checkers: "valist.Unterminated"},
	{ids: "missingReturn", summary: "A path through a function returns no value", cwe: "758", pathEnd: true, warnings: "return-type"},
	{
		ids: "memleakOnRealloc", summary: "The only pointer to a block is lost when realloc fails", cwe: "401",
		bad:  "buf = realloc(buf, size);",
		good: "char *grown = realloc(buf, size);\nif (grown != NULL)\n\tbuf = grown;",
	},
	{
		ids: "doubleFree", summary: "Memory is freed twice",
		cwe: "415", checkers: "unix.Malloc cplusplus.NewDelete", warnings: "analyzer-double-free use-after-free",
	},
	{
		ids: "deallocuse deallocret", summary: "Memory is used after it is freed",
		cwe: "416", checkers: "unix.Malloc cplusplus.NewDelete", warnings: "analyzer-use-after-free use-after-free",
		bad:  "free(node);\nreturn node->next;",
		good: "struct node *next = node->next;\nfree(node);\nreturn next;",
	},
	{
		ids: "mismatchAllocDealloc", summary: "A resource is released by the wrong function",
		cwe: "762", checkers: "unix.MismatchedDeallocator", warnings: "mismatched-new-delete mismatched-dealloc",
	},
	{
		ids: "nullPointer ctunullpointer nullPointerDefaultArg", summary: "A null pointer is dereferenced",
		cwe: "476", checkers: "core.NullDereference core.NonNullParamChecker", warnings: "analyzer-null-dereference null-dereference nonnull",
	},
	{
		ids: "nullPointerRedundantCheck", summary: "A pointer is dereferenced where a test nearby allows it to be null",
		cwe: "476", checkers: "core.NullDereference", warnings: "analyzer-null-dereference analyzer-deref-before-check",
		bad:  "int size = ring->size;\nif (ring == NULL)\n\treturn 0;",
		good: "if (ring == NULL)\n\treturn 0;\nint size = ring->size;",
	},
	{
		ids: "nullPointerOutOfMemory nullPointerOutOfResources", summary: "The result of an allocation is used without a test",
		cwe: "476", warnings: "analyzer-possible-null-dereference analyzer-possible-null-argument",
	},
	{ids: "zerodiv zerodivcond", summary: "A divisor can be zero", cwe: "369", checkers: "core.DivideZero", warnings: "div-by-zero division-by-zero"},
	{
		ids: "uninitvar legacyUninitvar uninitdata uninitStructMember ctuuninitvar", summary: "A value is read before it is set", cwe: "457",
		checkers: "core.uninitialized.Assign core.uninitialized.Branch core.uninitialized.UndefReturn " +
			"core.uninitialized.ArraySubscript core.UndefinedBinaryOperatorResult core.CallAndMessage",
		warnings: "uninitialized maybe-uninitialized sometimes-uninitialized analyzer-use-of-uninitialized-value",
	},
	{
		ids: "arrayIndexOutOfBounds arrayIndexOutOfBoundsCond negativeIndex ctuArrayIndex", summary: "An index lies outside its array",
		cwe: "788", checkers: "security.ArrayBound", warnings: "array-bounds analyzer-out-of-bounds",
		bad:  "int slots[4];\nfor (int i = 0; i <= 4; i++)\n\tslots[i] = 0;",
		good: "int slots[4];\nfor (int i = 0; i < 4; i++)\n\tslots[i] = 0;",
	},
	{
		ids: "bufferAccessOutOfBounds", summary: "A call reads or writes past the end of a buffer",
		cwe: "788", warnings: "stringop-overflow stringop-overread fortify-source array-bounds",
	},
	{
		ids: "returnDanglingLifetime autoVariables danglingLifetime returnReference", summary: "The address of a local variable outlives it",
		cwe: "562", checkers: "core.StackAddressEscape", warnings: "return-local-addr return-stack-address dangling-pointer",
	},
	{
		ids: "wrongPrintfScanfArgNum invalidPrintfArgType_s invalidPrintfArgType_p invalidPrintfArgType_sint " +
			"invalidPrintfArgType_uint invalidPrintfArgType_float invalidScanfArgType_s invalidScanfArgType_int invalidScanfArgType_float",
		summary: "A format does not match its arguments", cwe: "686", warnings: "format format-extra-args format-insufficient-args",
		bad:  `printf("%d\n", strlen(name));`,
		good: `printf("%zu\n", strlen(name));`,
	},
	{
		ids: "shiftTooManyBits shiftTooManyBitsSigned shiftNegative", summary: "A shift's count is out of range",
		cwe: "758", checkers: "core.BitwiseShift", warnings: "shift-count-overflow shift-count-negative",
	},
	{ids: "integerOverflow", summary: "A signed integer overflows", cwe: "190", warnings: "overflow integer-overflow"},
	{ids: "arithOperationsOnVoidPointer", summary: "Arithmetic on a void pointer is an extension", cwe: "467", warnings: "pointer-arith"},
	{ids: "selfAssignment", summary: "A variable is assigned to itself", cwe: "398", warnings: "self-assign"},
	{ids: "unusedVariable", summary: "A variable is never used", cwe: "563", warnings: "unused-variable"},
	{
		ids: "unreadVariable", summary: "A value is assigned and never read",
		cwe: "563", checkers: "deadcode.DeadStores", warnings: "unused-but-set-variable unused-variable",
	},
}

func describe(id string) diffgate.Rule {
	rule := diffgate.Rule{
		ID:       id,
		URL:      "https://sourceforge.net/p/cppcheck/wiki/ListOfChecks/",
		YieldsTo: []string{"codechecker/cppcheck-" + id},
	}
	i := slices.IndexFunc(families, func(f family) bool { return slices.Contains(strings.Fields(f.ids), id) })
	if i < 0 {
		return rule
	}
	family := families[i]
	rule.Summary, rule.PathEnd, rule.Tags = family.summary, family.pathEnd, []string{"external/cwe/cwe-" + family.cwe}
	if family.bad != "" {
		rule.Bad, rule.Good, rule.Language = family.bad, family.good, "c"
	}
	for checker := range strings.FieldsSeq(family.checkers) {
		rule.YieldsTo = append(rule.YieldsTo, "codechecker/"+checker, "clang-tidy/clang-analyzer-"+checker)
	}
	for warning := range strings.FieldsSeq(family.warnings) {
		rule.YieldsTo = append(rule.YieldsTo,
			"compiler/-W"+warning, "clang-tidy/clang-diagnostic-"+warning, "codechecker/clang-diagnostic-"+warning)
	}
	return rule
}

// rules lists what the installed cppcheck can report.
func (a *analyzer) rules(ctx context.Context) ([]diffgate.Rule, error) {
	program, err := cproject.FindTool(a.options.Program)
	if err != nil {
		return nil, err
	}
	out, err := tool.Command{Args: []string{program, "--errorlist"}, Timeout: time.Minute}.Run(ctx)
	if err != nil {
		return nil, err
	}
	reports, err := parseReports(out.Stdout)
	if err != nil {
		return nil, fmt.Errorf("cannot read `%s --errorlist`: %w", program, err)
	}
	var rules []diffgate.Rule
	for _, report := range reports {
		if report.severity() == "" || report.isFailure() {
			continue
		}
		rule := describe(report.ID)
		rule.Severity, rule.Help = report.severity(), strings.ReplaceAll(report.Verbose, `\012`, "\n")
		if rule.Summary == "" {
			rule.Summary = report.Message
		}
		if rule.Tags == nil && report.CWE != "" {
			rule.Tags = []string{"external/cwe/cwe-" + report.CWE}
		}
		if rule.Severity == diffgate.SeverityNote {
			rule.Help += "\n\ncppcheck reports this only with --enable=" + report.Severity + " in c.cppcheck.args."
		}
		rules = append(rules, rule)
	}
	slices.SortStableFunc(rules, func(a, b diffgate.Rule) int { return strings.Compare(a.ID, b.ID) })
	return slices.CompactFunc(rules, func(a, b diffgate.Rule) bool { return a.ID == b.ID }), nil
}
