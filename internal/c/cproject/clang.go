package cproject

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/c/compdb"
	"github.com/diffgate/diffgate/internal/tool"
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

// laterErrors are errors since clang 15 to 22, in code that GCC before 14 only warns about.
var laterErrors = strings.Fields(`implicit-function-declaration implicit-int int-conversion incompatible-function-pointer-types
	incompatible-pointer-types return-type return-mismatch`)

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

// defaultStandard names C23 where the build's compiler takes it unasked, as gcc
// does since 15. A -std among the source's flags comes later and wins.
func defaultStandard(compiler *Compiler, source *Source) []string {
	if !source.CXX && compiler.Macros["__STDC_VERSION__"] > "201710L" {
		return []string{"-std=gnu2x"}
	}
	return nil
}

// A clangTarget is the closest that a clang comes to a compiler's target.
type clangTarget struct {
	flags   []string          // that choose it
	refused []compdb.Flag     // of the source's
	missing map[string]string // the macros that the compiler has and it lacks, if it is another
}

// likeTargets stand in for those that clang lacks, by the size of a pointer.
var likeTargets = map[string][]string{
	"2": {"--target=msp430-none-elf", "-U__MSP430__"},
	"4": {"--target=i386-none-elf", "-U__i386__", "-U__i386"},
	"8": {"--target=x86_64-none-elf", "-U__x86_64__", "-U__amd64__"},
}

// clangTarget finds it by trying: first the compiler's own target with all its
// flags, then with those that clang accepts, then a like target.
func (s *Side) clangTarget(ctx context.Context, clang string, source *Source, compiler *Compiler) *clangTarget {
	flags := source.flagsForClang(source.targetFlags())
	target := &clangTarget{}
	if triple := crossTarget(filepath.Base(source.Compiler)); triple != "" {
		target.flags = []string{"--target=" + triple}
	}
	isPlain := !slices.ContainsFunc(flags, func(flag compdb.Flag) bool { return !flag.HasPrefix("-O", "-pthread") && !isSharedFeature(flag) })
	if clang == "" || isPlain && target.flags == nil {
		return target
	}
	macros := func(flags ...compdb.Flag) map[string]string {
		args := append([]string{clang, "-x", source.Language()}, target.flags...)
		for _, flag := range flags {
			args = append(args, flag.Words()...)
		}
		out, err := tool.Command{Args: append(args, "-E", "-dM", os.DevNull), Dir: s.pass.Tree.Root(), Timeout: probeTimeout}.Run(ctx)
		if err != nil || out.ExitCode != 0 {
			return nil
		}
		return parseCompiler(clang, string(out.Stdout), "").Macros
	}
	found, _ := s.project.targets.Do(fmt.Sprint(clang, source.Compiler, source.CXX, flags), func() (*clangTarget, error) {
		if macros(flags...) != nil {
			return target, nil
		}
		target.missing = map[string]string{}
		if compiler != nil {
			target.missing = maps.Clone(compiler.Macros)
		}
		if macros() == nil {
			target.flags = slices.Clone(likeTargets[cmp.Or(target.missing["__SIZEOF_POINTER__"], "4")])
			if target.missing["__CHAR_UNSIGNED__"] != "" {
				target.flags = append(target.flags, "-funsigned-char")
			}
		}
		var accepted []compdb.Flag
		for _, flag := range flags {
			if macros(append(accepted, flag)...) == nil {
				target.refused = append(target.refused, flag)
			} else {
				accepted = append(accepted, flag)
			}
		}
		has := macros(accepted...)
		maps.DeleteFunc(target.missing, func(name, _ string) bool {
			_, ok := has[name]
			// These promise types and builtins of gcc's own.
			return ok || strings.HasPrefix(name, "__GCC_") || strings.HasPrefix(name, "__FLT") || strings.HasPrefix(name, "__SIZEOF_") || strings.HasPrefix(name, "__DEC")
		})
		return target, nil
	})
	return found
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
