package defect

import "strings"

// A defect is one kind of fault, with the rules that report it. Each list is
// separated by spaces.
type defect struct {
	summary string
	cwe     string
	pathEnd bool // it is reported where a path ends, so it drifts within its function

	cppcheck string
	checkers string // of clang's analyzer
	warnings string // of gcc and clang, without -W
	tidy     string // clang-tidy's own checks
	own      string // of the analyzer c

	bad, good string
}

func (d *defect) rulesOf(e engine) []string {
	return strings.Fields([...]string{clangAnalyzer: d.checkers, warnings: d.warnings, tidyChecks: d.tidy, cppcheck: d.cppcheck, own: d.own}[e])
}

var table = []defect{
	{
		summary: "Allocated memory is never freed", cwe: "401", pathEnd: true,
		cppcheck: "memleak leakNoVarFunctionCall leakReturnValNotUsed",
		checkers: "unix.Malloc cplusplus.NewDeleteLeaks",
		warnings: "analyzer-malloc-leak",
		own:      "missing-release",
		bad:      "char *buf = malloc(size);\nif (load(name) < 0)\n\treturn -1;",
		good:     "char *buf = malloc(size);\nif (load(name) < 0) {\n\tfree(buf);\n\treturn -1;\n}",
	},
	{
		summary: "An open file or other resource is never closed", cwe: "775", pathEnd: true,
		cppcheck: "resourceLeak",
		checkers: "unix.Stream alpha.unix.Stream alpha.unix.SimpleStream",
		warnings: "analyzer-file-leak analyzer-fd-leak",
		own:      "missing-release",
	},
	{summary: "A counted reference leaks, or is released too often", cwe: "911", pathEnd: true, checkers: "osx.cocoa.RetainCount"},
	{
		summary: "A va_list is never ended", cwe: "664", pathEnd: true,
		cppcheck: "va_end_missing",
		checkers: "valist.Unterminated security.VAList",
		warnings: "analyzer-va-list-leak",
		own:      "missing-release",
	},
	{summary: "A path through a function returns no value", cwe: "758", pathEnd: true, cppcheck: "missingReturn", warnings: "return-type"},
	{
		summary: "The only pointer to a block is lost when realloc fails", cwe: "401",
		cppcheck: "memleakOnRealloc",
		tidy:     "bugprone-suspicious-realloc-usage",
		own:      "missing-release",
		bad:      "buf = realloc(buf, size);",
		good:     "char *grown = realloc(buf, size);\nif (grown != NULL)\n\tbuf = grown;",
	},
	{
		summary: "Memory is freed twice", cwe: "415",
		cppcheck: "doubleFree",
		checkers: "unix.Malloc cplusplus.NewDelete",
		warnings: "analyzer-double-free use-after-free",
		own:      "double-release",
	},
	{
		summary: "Memory is used after it is freed", cwe: "416",
		cppcheck: "deallocuse deallocret",
		checkers: "unix.Malloc cplusplus.NewDelete",
		warnings: "analyzer-use-after-free use-after-free",
		own:      "use-after-release",
		bad:      "free(node);\nreturn node->next;",
		good:     "struct node *next = node->next;\nfree(node);\nreturn next;",
	},
	{
		summary: "A resource is released by the wrong function", cwe: "762",
		cppcheck: "mismatchAllocDealloc",
		checkers: "unix.MismatchedDeallocator",
		warnings: "mismatched-new-delete mismatched-dealloc",
	},
	{
		summary: "Memory that was not allocated is freed", cwe: "590",
		cppcheck: "autovarInvalidDeallocation invalidFree",
		checkers: "unix.Malloc",
		warnings: "free-nonheap-object analyzer-free-of-non-heap",
	},
	{
		summary: "A null pointer is dereferenced", cwe: "476",
		cppcheck: "nullPointer ctunullpointer nullPointerDefaultArg",
		checkers: "core.NullDereference core.NonNullParamChecker unix.cstring.NullArg",
		warnings: "analyzer-null-dereference null-dereference nonnull",
		own:      "null-dereference",
	},
	{
		summary: "A pointer is dereferenced where a test nearby allows it to be null", cwe: "476",
		cppcheck: "nullPointerRedundantCheck",
		checkers: "core.NullDereference core.NonNullParamChecker",
		warnings: "analyzer-null-dereference analyzer-deref-before-check",
		own:      "null-dereference",
		bad:      "int size = ring->size;\nif (ring == NULL)\n\treturn 0;",
		good:     "if (ring == NULL)\n\treturn 0;\nint size = ring->size;",
	},
	{
		summary: "The result of an allocation is used without a test", cwe: "476",
		cppcheck: "nullPointerOutOfMemory nullPointerOutOfResources",
		warnings: "analyzer-possible-null-dereference analyzer-possible-null-argument",
		own:      "null-dereference",
	},
	{
		summary: "A divisor can be zero", cwe: "369",
		cppcheck: "zerodiv zerodivcond",
		checkers: "core.DivideZero",
		warnings: "div-by-zero division-by-zero",
	},
	{
		summary: "A value is read before it is set", cwe: "457",
		cppcheck: "uninitvar legacyUninitvar uninitdata uninitStructMember ctuuninitvar",
		checkers: "core.uninitialized.Assign core.uninitialized.Branch core.uninitialized.UndefReturn " +
			"core.uninitialized.ArraySubscript core.UndefinedBinaryOperatorResult core.CallAndMessage",
		warnings: "uninitialized maybe-uninitialized sometimes-uninitialized analyzer-use-of-uninitialized-value",
	},
	{
		summary: "An index lies outside its array", cwe: "788",
		cppcheck: "arrayIndexOutOfBounds arrayIndexOutOfBoundsCond negativeIndex ctuArrayIndex",
		// What lies past an array's end is garbage to clang.
		checkers: "security.ArrayBound core.uninitialized.Assign core.uninitialized.UndefReturn core.UndefinedBinaryOperatorResult",
		warnings: "array-bounds analyzer-out-of-bounds aggressive-loop-optimizations",
		bad:      "int slots[4];\nfor (int i = 0; i <= 4; i++)\n\tslots[i] = 0;",
		good:     "int slots[4];\nfor (int i = 0; i < 4; i++)\n\tslots[i] = 0;",
	},
	{
		summary: "A call reads or writes past the end of a buffer", cwe: "788",
		cppcheck: "bufferAccessOutOfBounds",
		warnings: "stringop-overflow stringop-overread fortify-source array-bounds format-overflow",
	},
	{
		summary: "The address of a local variable outlives it", cwe: "562",
		cppcheck: "returnDanglingLifetime autoVariables danglingLifetime returnReference",
		checkers: "core.StackAddressEscape",
		warnings: "return-local-addr return-stack-address dangling-pointer",
	},
	{
		summary: "A format does not match its arguments", cwe: "686",
		cppcheck: "wrongPrintfScanfArgNum invalidPrintfArgType_s invalidPrintfArgType_p invalidPrintfArgType_sint " +
			"invalidPrintfArgType_uint invalidPrintfArgType_float invalidScanfArgType_s invalidScanfArgType_int invalidScanfArgType_float",
		warnings: "format format-extra-args format-insufficient-args",
		bad:      `printf("%d\n", strlen(name));`,
		good:     `printf("%zu\n", strlen(name));`,
	},
	{
		summary: "A pointer's size stands for that of its target", cwe: "467",
		cppcheck: "pointerSize sizeofwithsilentarraypointer",
		checkers: "unix.MallocSizeof",
		warnings: "sizeof-pointer-memaccess sizeof-array-argument",
	},
	{
		summary: "A shift's count is out of range", cwe: "758",
		cppcheck: "shiftTooManyBits shiftTooManyBitsSigned shiftNegative",
		checkers: "core.BitwiseShift",
		warnings: "shift-count-overflow shift-count-negative",
	},
	{summary: "A signed integer overflows", cwe: "190", cppcheck: "integerOverflow", warnings: "overflow integer-overflow"},
	{summary: "Arithmetic on a void pointer is an extension", cwe: "467", cppcheck: "arithOperationsOnVoidPointer", warnings: "pointer-arith"},
	{summary: "A variable is assigned to itself", cwe: "398", cppcheck: "selfAssignment", warnings: "self-assign"},
	{summary: "A variable is never used", cwe: "563", cppcheck: "unusedVariable", warnings: "unused-variable"},
	{
		summary: "A value is assigned and never read", cwe: "563",
		cppcheck: "unreadVariable",
		checkers: "deadcode.DeadStores",
		warnings: "unused-but-set-variable unused-variable",
	},
}

// whenCertain leads from a rule that only suspects a defect to the rule of the
// same engine that is sure of it.
var whenCertain = map[string]string{
	"nullPointerRedundantCheck":           "nullPointer",
	"nullPointerOutOfMemory":              "nullPointer",
	"nullPointerOutOfResources":           "nullPointer",
	"nullPointerDefaultArg":               "nullPointer",
	"nullPointerArithmeticRedundantCheck": "nullPointerArithmetic",
	"arrayIndexOutOfBoundsCond":           "arrayIndexOutOfBounds",
	"pointerOutOfBoundsCond":              "pointerOutOfBounds",
	"integerOverflowCond":                 "integerOverflow",
	"zerodivcond":                         "zerodiv",
	"maybe-uninitialized":                 "uninitialized",
	"sometimes-uninitialized":             "uninitialized",
	"conditional-uninitialized":           "uninitialized",
	"analyzer-possible-null-dereference":  "analyzer-null-dereference",
	"analyzer-possible-null-argument":     "analyzer-null-argument",
}
