package compdb

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"
)

// A Flag is a compiler's option with its value, however the two were spelled.
// Name is the whole word for an option whose value does not matter here.
type Flag struct{ Name, Value string }

// pathFlags take a file or folder. A name comes before its own prefixes.
var pathFlags = []string{
	"-I", "-iquote", "-isystem", "-idirafter", "-include-pch", "-include", "-imacros",
	"-isysroot", "--sysroot", "-B", "-F",
}

// valueFlags take a value in the same word or the next.
var valueFlags = slices.Concat(pathFlags, []string{
	"-D", "-U", "-x", "-o", "-MF", "-MT", "-MQ", "-MJ", "-L", "-l", "--param",
})

// pairFlags take a value in the next word.
var pairFlags = []string{
	"-target", "-arch", "-Xclang", "-Xpreprocessor", "-Xassembler", "-Xlinker", "-mllvm", "-framework",
	"-iprefix", "-iwithprefix", "-aux-info", "-dumpdir", "-dumpbase", "-dumpbase-ext", "--serialize-diagnostics",
	"-index-store-path", "-index-unit-output-path", "-ivfsstatcache", "-ivfsoverlay",
}

// Flags pairs each option among words with its value.
func Flags(words []string) iter.Seq[Flag] {
	return func(yield func(Flag) bool) {
		for rest := words; len(rest) > 0; {
			var flag Flag
			if flag, rest = nextFlag(rest); !yield(flag) {
				return
			}
		}
	}
}

func nextFlag(words []string) (Flag, []string) {
	word, rest := words[0], words[1:]
	if value, ok := strings.CutPrefix(word, "--include="); ok {
		return Flag{"-include", value}, rest
	}
	if len(rest) > 0 && (slices.Contains(valueFlags, word) || slices.Contains(pairFlags, word)) {
		return Flag{word, rest[0]}, rest[1:]
	}
	for _, name := range valueFlags {
		if value, ok := strings.CutPrefix(word, name); ok {
			if strings.HasPrefix(name, "--") {
				value = strings.TrimPrefix(value, "=")
			}
			return Flag{name, value}, rest
		}
	}
	return Flag{Name: word}, rest
}

// Words spells the flag in the way that gcc and clang both take.
func (f Flag) Words() []string {
	switch {
	case f.Value == "":
		return []string{f.Name}
	case f.Name == "-I" || f.Name == "-D" || f.Name == "-U":
		return []string{f.Name + f.Value}
	case f.Name == "--sysroot" || f.Name == "--param":
		return []string{f.Name + "=" + f.Value}
	}
	return []string{f.Name, f.Value}
}

// IsPath reports whether the flag's value is a file or a folder.
func (f Flag) IsPath() bool { return f.Value != "" && slices.Contains(pathFlags, f.Name) }

// IsSearchDir reports whether the flag names a folder of headers.
func (f Flag) IsSearchDir() bool {
	return f.Name == "-I" || f.Name == "-iquote" || f.Name == "-isystem" || f.Name == "-idirafter"
}

// IsForcedInclude reports whether the flag names a header to read first.
func (f Flag) IsForcedInclude() bool { return f.Name == "-include" || f.Name == "-imacros" }

// HasPrefix reports whether the flag's name starts with one of the prefixes.
func (f Flag) HasPrefix(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(f.Name, prefix) })
}

// concernsOutput reports whether the flag only says what to write, where, or
// how to link it. An analysis must not write next to the sources.
func (f Flag) concernsOutput() bool {
	switch f.Name {
	case "-c", "-S", "-o", "-L", "-l", "-pipe", "-shared", "-static", "-rdynamic", "-v", "--", "--coverage",
		"-Xlinker", "-Xassembler", "-framework", "-aux-info", "-include-pch", "-Winvalid-pch", "-fsyntax-only":
		return true
	case "-fmodules", "-fimplicit-modules", "-fimplicit-module-maps", "-ivfsstatcache", "-ivfsoverlay":
		// Without its modules clang reads the same headers as text, and writes no cache.
		return true
	case "-Xclang":
		// CMake passes clang's precompiled header this way, word by word.
		return true
	}
	return f.HasPrefix("-M", "-Wl,", "-Wa,", "-Wp,-M", "-dump", "-save-temps", "--serialize-diagnostics",
		"-fdump-", "-ftest-coverage", "-fprofile-", "-fstack-usage", "-fcallgraph-info", "-ftime-", "-fopt-info",
		"-fsave-optimization-record", "-flto", "-fdiagnostics-", "-fcolor-diagnostics", "-fmessage-length",
		"-fdebug-prefix-map", "-ffile-prefix-map", "-fmacro-prefix-map", "-fdeps-", "-fmodule-mapper",
		"-index-", "-fmodules-", "-fmodule-name", "-fmodule-map-file", "-fbuild-session", "-frandom-seed", "-fplugin") ||
		f.HasPrefix("-g") && !f.HasPrefix("-gcc-")
}

// Language returns "c" or "c++" for the name of a source file, else "".
func Language(name string) string {
	switch filepath.Ext(name) {
	case ".c":
		return "c"
	case ".cc", ".cpp", ".cxx", ".c++", ".C", ".CPP":
		return "c++"
	}
	return ""
}

// isInput reports whether the word is a file to compile or to link.
func (f Flag) isInput() bool {
	linked := []string{".o", ".lo", ".obj", ".a", ".la", ".so", ".dylib", ".s", ".S"}
	return !f.HasPrefix("-") && (Language(f.Name) != "" || slices.Contains(linked, filepath.Ext(f.Name)))
}

// Operand spells a path so that no program takes it for an option.
func Operand(path string) string {
	if strings.HasPrefix(path, "-") || strings.HasPrefix(path, "@") {
		return "./" + path
	}
	return path
}
