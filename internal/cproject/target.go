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
