package cproject

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/c/compdb"
)

// GCC has thousands of -f and -m flags that clang rejects, and adds more each
// year. Few change what code means, so those are listed and the rest dropped.
var (
	sharedFeatures = strings.Fields(`PIC pic PIE pie signed-char unsigned-char short-enums short-wchar wrapv trapv
		strict-aliasing strict-overflow common builtin freestanding hosted exceptions rtti openmp ms-extensions
		gnu89-inline gnu-keywords asm fast-math finite-math-only math-errno permissive char8_t sized-deallocation
		aligned-new operator-names access-control threadsafe-statics dollars-in-identifiers delete-null-pointer-checks`)
	sharedPrefixes = strings.Fields(`-fno-builtin- -fpack-struct -fvisibility -ftemplate-depth -fconstexpr-depth
		-m16 -m32 -m64 -mx32 -march= -mcpu= -mfpu= -mfloat-abi= -mthumb -marm -mbig-endian -mlittle-endian -msoft-float
		-mmmx -msse -mssse3 -mavx -mfma -mf16c -mbmi -maes -msha -mpclmul -mpopcnt -mlzcnt -mcrc32 -mcx16 -madx -mrdrnd
		-mrdseed -mxsave -mrtm -mgfni -mvaes -mvpclmulqdq -mno-sse -mno-avx -mno-mmx -maltivec -mvsx -mmcu= -mmacosx-`)
)

// ClangFlags returns the source's flags as any clang takes them: without those
// that only GCC knows, with no warning an error, and with a cross compiler's target.
func ClangFlags(s *Source) []string {
	name := filepath.Base(s.Compiler)
	var words []string
	if target := crossTarget(name); target != "" {
		words = append(words, "--target="+target)
	}
	if s.CXX && compdb.Language(s.Path) != "c++" {
		words = append(words, "-x", "c++")
	}
	for flag := range compdb.Flags(Lenient(s.Flags)) {
		if strings.Contains(name, "clang") || suitsClang(flag) {
			words = append(words, flag.Words()...)
		}
	}
	return append(words, "-Wno-unknown-warning-option", "-Wno-unused-command-line-argument",
		// Errors since clang 15 and 16, in code that GCC before 14 only warns about.
		"-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int",
		"-Wno-error=int-conversion", "-Wno-error=incompatible-function-pointer-types")
}

func suitsClang(flag compdb.Flag) bool {
	if feature, ok := strings.CutPrefix(flag.Name, "-f"); ok && slices.Contains(sharedFeatures, strings.TrimPrefix(feature, "no-")) {
		return true
	}
	if flag.HasPrefix("-mabi=lp64", "-mabi=ilp32") {
		return true
	}
	return flag.HasPrefix(sharedPrefixes...) && flag.Name != "-mthumb-interwork" ||
		!flag.HasPrefix("-f", "-m", "--param", "-specs", "--specs", "-pass-exit-codes", "-no-canonical-prefixes")
}

// crossTarget returns the triple in a name such as arm-none-eabi-gcc-12.
func crossTarget(compiler string) string {
	for _, driver := range []string{"-gcc", "-g++", "-clang", "-cc", "-c++"} {
		if target, _, ok := strings.Cut(compiler, driver); ok && strings.Contains(target, "-") {
			return target
		}
	}
	return ""
}

// IsCross reports whether the source's compiler is named after a target.
func (s *Source) IsCross() bool { return crossTarget(filepath.Base(s.Compiler)) != "" }
