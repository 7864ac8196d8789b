package cppcheck

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/internal/c/compdb"
)

// A dialect is what cppcheck must know of a source's language and target.
type dialect struct {
	args      []string
	platform  string // the text of a platform file, if no built-in one fits
	isWindows bool
}

func (r *runner) dialect(ctx context.Context, j *job) dialect {
	d := dialect{args: []string{"--language=" + j.Language()}}
	standard := ""
	for flag := range compdb.Flags(j.Flags) {
		if name, ok := strings.CutPrefix(flag.Name, "-std="); ok {
			standard = strings.NewReplacer("gnu++", "c++", "gnu", "c", "90", "89", "98", "03").Replace(name)
		}
	}
	// Any later standard is cppcheck's default, and old versions reject its name.
	if slices.Contains([]string{"c89", "c99", "c11", "c++03", "c++11", "c++14", "c++17"}, standard) {
		d.args = append(d.args, "--std="+standard)
	}
	if j.isEdited && r.limitsBranches {
		d.args = append(d.args, "--check-level=exhaustive")
	}
	macros := map[string]string{}
	if compiler := r.side.KnownCompiler(ctx, j.Source); compiler != nil {
		macros = compiler.Macros
	}
	d.isWindows = macros["_WIN32"] != ""
	isUnsigned := macros["__CHAR_UNSIGNED__"] != "" || len(macros) == 0 && slices.Contains(j.Flags, "-funsigned-char")
	switch {
	case r.args.has("--platform"):
	case isUnsigned || macros["__SIZEOF_INT__"] == "2":
		d.platform = platformFile(macros, isUnsigned)
	case macros["__SIZEOF_POINTER__"] == "4":
		d.args = append(d.args, "--platform=unix32")
	}
	return d
}

var windowsHeader = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)<(windows|winsock2?|ws2tcpip)\.h>`) })

// library returns the argument for POSIX's functions, unless some code includes
// a header of Windows: its socket has the same name, but fails in another way.
func (r *runner) library(d dialect, code string) []string {
	isWindows := func(line string) bool { return strings.Contains(line, "include") && windowsHeader().MatchString(line) }
	if d.isWindows || r.args.has("--library=posix") || slices.ContainsFunc(strings.Split(code, "\n"), isWindows) {
		return nil
	}
	return []string{"--library=posix"}
}

// platformFile describes a compiler's types. Sizes that it does not state are
// those of a 64-bit system.
func platformFile(macros map[string]string, isUnsigned bool) string {
	var sizes strings.Builder
	for _, t := range [][2]string{
		{"bool", "1"}, {"short", "2"}, {"int", "4"}, {"long", "8"}, {"long-long", "8"}, {"float", "4"}, {"double", "8"},
		{"long-double", "16"}, {"pointer", "8"}, {"size_t", "8"}, {"wchar_t", "4"},
	} {
		macro := "__SIZEOF_" + strings.ToUpper(strings.ReplaceAll(t[0], "-", "_")) + "__"
		fmt.Fprintf(&sizes, "<%s>%s</%[1]s>", t[0], cmp.Or(macros[macro], t[1]))
	}
	sign := "signed"
	if isUnsigned {
		sign = "unsigned"
	}
	return `<?xml version="1.0"?><platform><char_bit>8</char_bit><default-sign>` + sign + "</default-sign><sizeof>" + sizes.String() + "</sizeof></platform>\n"
}

// limitsBranches reports whether a release of cppcheck stops following a
// function's values after some branches, as those since 2.14 do unasked.
func limitsBranches(version string) bool {
	var major, minor int
	_, err := fmt.Sscanf(version[max(strings.IndexAny(version, "0123456789"), 0):], "%d.%d", &major, &minor)
	return err == nil && (major > 2 || major == 2 && minor >= 14)
}
