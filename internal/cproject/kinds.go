package cproject

import (
	"path"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/compdb"
)

// IsSource reports whether a file's name is that of a C or C++ source.
func IsSource(name string) bool { return compdb.Language(name) != "" }

// Covers reports whether a file's name is that of a source or a header.
func Covers(name string) bool { return IsSource(name) || isHeader(name) || isCUDA(name) }

// isCUDA reports whether a file is CUDA, which cppcheck alone reads, as C++.
func isCUDA(name string) bool { return hasExt(name, ".cu", ".cuh") }

// Present reports whether files hold C or C++ code. A header beside Go does not
// count, since Go's assembly files have those too.
func Present(files []diffgate.File) bool {
	goDirs := map[string]bool{}
	for _, file := range files {
		if hasExt(file.Path, ".go") {
			goDirs[path.Dir(file.Path)] = true
		}
	}
	return slices.ContainsFunc(files, func(file diffgate.File) bool {
		return Covers(file.Path) && (!isHeader(file.Path) || !goDirs[path.Dir(file.Path)])
	})
}

func isHeader(name string) bool { return hasExt(name, ".h") || isCXXHeader(name) }

func isCXXHeader(name string) bool { return hasExt(name, ".hh", ".hpp", ".hxx", ".h++", ".H") }

// isIncludable reports whether a file's name is one that code usually includes.
func isIncludable(name string) bool {
	return Covers(name) || hasExt(name, ".inc", ".inl", ".def", ".ipp", ".tpp", ".tcc", ".tbl")
}

// isBuildFile reports whether a file is known to decide flags or generated headers.
func isBuildFile(name string) bool {
	return hasExt(name, ".cmake", ".mk", ".mak", ".m4", ".am", ".ac", ".in", ".cmakein", ".gn", ".gni", ".gyp", ".bzl") ||
		slices.Contains([]string{
			"CMakeLists.txt", "CMakePresets.json", "Makefile", "makefile", "GNUmakefile", "Kbuild", "Kconfig", "configure",
			"meson.build", "meson.options", "meson_options.txt", "BUILD.bazel", "SConstruct", "SConscript",
		}, path.Base(name))
}

func isScript(name string) bool { return hasExt(name, ".sh", ".bash", ".py", ".pl", ".awk") }

// isInert reports whether a file is of a kind that no C build reads. Any other
// could be a generator or its input.
func isInert(name string) bool {
	base := path.Base(name)
	if isIncludable(name) || isBuildFile(name) || isScript(name) {
		return false
	}
	stem := strings.ToUpper(strings.TrimSuffix(base, path.Ext(base)))
	return hasExt(name, ".md", ".rst", ".adoc", ".pdf", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".sarif") ||
		slices.Contains([]string{"README", "LICENSE", "COPYING", "NOTICE", "AUTHORS", "CHANGELOG", "NEWS", "CODEOWNERS"}, stem) ||
		slices.ContainsFunc(
			[]string{".git", ".ci/", ".circleci/", ".buildkite/", ".diffgate", ".clang-", ".pre-commit", ".editorconfig", ".mailmap"},
			func(prefix string) bool { return strings.HasPrefix(name, prefix) || strings.HasPrefix(base, prefix) })
}

func hasExt(name string, extensions ...string) bool {
	return slices.Contains(extensions, path.Ext(name))
}
