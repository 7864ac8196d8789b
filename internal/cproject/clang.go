package cproject

import (
	"context"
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

// laterErrors are errors in clang, some only since 15 to 22, in code that GCC
// before 14 only warns about.
var laterErrors = strings.Fields(`implicit-function-declaration implicit-int int-conversion incompatible-function-pointer-types
	incompatible-pointer-types return-type return-mismatch register c++11-narrowing missing-template-arg-list-after-template-kw`)

// ClangFlags returns a source's flags as a clang takes them: without those that
// only GCC knows, with no warning an error, and with the target, standard and
// C library of the build's compiler. If clang is "", it is not asked what it lacks.
func (s *Side) ClangFlags(ctx context.Context, clang string, source *Source) []string {
	compiler := s.KnownCompiler(ctx, source)
	target := s.clangTarget(ctx, clang, source, compiler)
	words := slices.Clone(target.flags)
	if compiler != nil {
		words = append(words, defaultStandard(compiler, source)...)
		for _, name := range source.Reserved() {
			if value, ok := target.missing[name]; ok {
				words = append(words, "-D"+name+"="+value)
			}
		}
	}
	if source.CXX && compdb.Language(source.Path) != "c++" || !IsSource(source.Path) {
		words = append(words, "-x", source.Language())
	}
	for _, flag := range source.flagsForClang(source.Flags) {
		if !slices.Contains(target.refused, flag) {
			words = append(words, flag.Words()...)
		}
	}
	if compiler != nil && (source.IsCross() || slices.ContainsFunc(source.Flags, isSpecs)) {
		// clang does not know where another compiler keeps its C library.
		for _, dir := range compiler.SystemDirs {
			if !strings.Contains(filepath.ToSlash(dir), "/lib/gcc") || strings.Contains(dir, "c++") {
				words = append(words, "-idirafter", dir)
			}
		}
	}
	words = append(words, "-Wno-unknown-warning-option", "-Wno-unused-command-line-argument")
	for _, warning := range laterErrors {
		words = append(words, "-Wno-error="+warning)
	}
	return words
}

func isSpecs(word string) bool { return strings.HasPrefix(strings.TrimLeft(word, "-"), "specs=") }

func (s *Source) flagsForClang(words []string) []compdb.Flag {
	return slices.DeleteFunc(slices.Collect(compdb.Flags(Lenient(words))), func(flag compdb.Flag) bool {
		return !strings.Contains(filepath.Base(s.Compiler), "clang") && !suitsClang(flag)
	})
}

// defaultStandard names the standard that the build's compiler takes unasked,
// which may not be clang's. A -std among the source's flags comes later and wins.
func defaultStandard(compiler *Compiler, source *Source) []string {
	standard := map[string]string{"201112L": "gnu11", "201710L": "gnu17", "202000L": "gnu2x", "202311L": "gnu2x"}[compiler.Macros["__STDC_VERSION__"]]
	if source.CXX {
		standard = map[string]string{"201402L": "gnu++14", "201703L": "gnu++17", "202002L": "gnu++20"}[compiler.Macros["__cplusplus"]]
	}
	if standard == "" {
		return nil
	}
	return []string{"-std=" + standard}
}

func isSharedFeature(flag compdb.Flag) bool {
	feature, ok := strings.CutPrefix(flag.Name, "-f")
	return ok && slices.Contains(sharedFeatures, strings.TrimPrefix(feature, "no-"))
}

func suitsClang(flag compdb.Flag) bool {
	if isSharedFeature(flag) || flag.HasPrefix("-mabi=lp64", "-mabi=ilp32") {
		return true
	}
	return flag.HasPrefix(sharedPrefixes...) && flag.Name != "-mthumb-interwork" ||
		!flag.HasPrefix("-f", "-m", "--param", "-specs", "--specs", "-pass-exit-codes", "-no-canonical-prefixes")
}
