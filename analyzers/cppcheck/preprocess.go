package cppcheck

// cppcheck's preprocessor cannot read some valid code, such as an #if among a
// macro's arguments, and does not know the macros of system headers. The
// compiler then does that part of the work, as little of it as will do:
//
//  1. It resolves only #if and #include. cppcheck still expands the macros, so
//     it finds what it would have found alone.
//  2. It expands the macros too.
//
// Either way the system's headers are cut out again, since cppcheck knows the
// standard library better from its own descriptions. #line keeps every finding
// in its file and on its line.

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/cproject"
)

// preprocessed analyses the compiler's output for a source. It returns the
// file that cppcheck could read, if any, which the caller removes.
func (r *runner) preprocessed(ctx context.Context, source *cproject.Source, compiler *cproject.Compiler) (string, result) {
	var res result
	for _, mode := range []string{"-fdirectives-only", "-C"} {
		out, failure := r.side.Compile(ctx, r.layout, source, "-D__CPPCHECK__=1", "-w", "-Wno-unused-macros", "-E", mode)
		if failure != nil {
			// Not every compiler has the first mode.
			res = result{Outcome: diffgate.Outcome{Failure: failure}}
			continue
		}
		text, suppressions := withoutSystemHeaders(string(out.Stdout))
		if mode == "-C" {
			text = libraryNames.Replace(text)
		}
		file, err := r.write(source, text)
		if err != nil {
			return "", result{Outcome: diffgate.Outcome{Failure: &diffgate.Failure{
				Kind: diffgate.FailureBroken, Message: err.Error(), Remedy: "free some space or point TMPDIR elsewhere",
			}}}
		}
		res = r.run(ctx, slices.Concat(dialect(source, compiler), suppressions), file)
		// It takes a comment for a whole file only at the top of its input.
		res.Findings = slices.DeleteFunc(res.Findings, func(f diffgate.Finding) bool { return f.Rule == "invalidSuppression" })
		for i := range res.Findings {
			if mode == "-C" {
				res.Findings[i].Column = 0
			}
		}
		if res.Failure == nil {
			return file, res
		}
		if _ = os.Remove(file); !res.gaveUp() {
			break
		}
	}
	return "", res
}

func (r *runner) write(source *cproject.Source, text string) (string, error) {
	pattern := "*.c"
	if source.CXX {
		pattern = "*.cpp"
	}
	file, err := os.CreateTemp(r.scratch, pattern)
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text)
	return file.Name(), cmp.Or(err, file.Close())
}

// libraryNames undoes the expansions that hide what cppcheck has rules for.
var libraryNames = strings.NewReplacer(
	"__builtin_va_", "va_", "__builtin_c23_va_", "va_", "__builtin_alloca", "alloca", "__builtin_offsetof", "offsetof",
	"(*__errno_location ())", "errno", "((void *)0)", "NULL", "((void*)0)", "NULL", "__extension__", "",
)

var (
	lineMarker = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^# (\d{1,9}) ("(?:[^"\\]|\\.)*")((?: \d)*)\s*$`)
	})
	fileSuppression = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`cppcheck-suppress-file(?:\s*\[([\w, ]+)\]|\s+(\w+))`)
	})
)

// maxPadding is the longest gap in a file that is filled with empty lines.
// A #line would be shorter, but may fall among a macro's arguments.
const maxPadding = 10_000

// withoutSystemHeaders turns a preprocessor's output into cppcheck's input. It
// also returns the arguments that stand for its cppcheck-suppress-file comments.
func withoutSystemHeaders(output string) (text string, suppressions []string) {
	var (
		out          strings.Builder
		system       = map[string]bool{"<built-in>": true}
		file, wrote  string // of the next line read, and of the last one written
		line, atLine int
	)
	for code := range strings.Lines(output) {
		if strings.HasPrefix(code, "# ") {
			if marker := lineMarker().FindStringSubmatch(code); marker != nil {
				line, _ = strconv.Atoi(marker[1])
				file = unquote(marker[2])
				if strings.HasPrefix(marker[3], " 1 3") && filepath.IsAbs(file) {
					system[file] = true
				}
				continue
			}
		}
		code = strings.TrimRight(code, "\r\n")
		if line++; system[file] || strings.TrimSpace(code) == "" {
			continue
		}
		// gcc breaks a line around each macro of a system header; those parts are joined.
		if gap := line - atLine; file == wrote && gap <= maxPadding && (gap > 0 || gap == 0 && code[0] != '#') {
			out.WriteString(cmp.Or(strings.Repeat("\n", gap), " "))
		} else {
			fmt.Fprintf(&out, "\n#line %d \"%s\"\n", max(line-1, 1), strings.NewReplacer(`"`, "", "\n", "").Replace(filepath.ToSlash(file)))
		}
		out.WriteString(code)
		wrote, atLine = file, line
		if strings.Contains(code, "cppcheck-suppress-file") {
			if ids := fileSuppression().FindStringSubmatch(code); ids != nil {
				for id := range strings.FieldsSeq(strings.ReplaceAll(ids[1]+ids[2], ",", " ")) {
					suppressions = append(suppressions, "--suppress="+id+":"+file)
				}
			}
		}
	}
	return out.String() + "\n", suppressions
}

func unquote(quoted string) string {
	if name, err := strconv.Unquote(quoted); err == nil {
		return name
	}
	return quoted[1 : len(quoted)-1]
}
