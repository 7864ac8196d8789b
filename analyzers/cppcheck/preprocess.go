package cppcheck

// The compiler's output becomes cppcheck's input. The system's headers are cut
// out again, since cppcheck knows the standard library better from its own
// descriptions, and #line keeps every finding in its file and on its line.

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/internal/c/cpp"
	"github.com/diffgate/diffgate/internal/tool"
)

// preprocess runs the build's compiler on one of its sources.
func (r *runner) preprocess(ctx context.Context, j *job, mode string) (string, error) {
	layout, err := r.side.Layout(ctx)
	if err != nil {
		return "", err
	}
	out, failure := r.side.Compile(ctx, layout, j.Source, "-D__CPPCHECK__=1", "-w", "-Wno-unused-macros", "-E", mode)
	if failure != nil {
		return "", failure
	}
	return withoutSystemHeaders(string(out.Stdout), layout.Scrub), nil
}

// preprocessText runs a compiler on a resolved text, for the macros of the system
// headers that this machine has. Any other header is empty.
func (r *runner) preprocessText(ctx context.Context, j *job, resolved string) (string, error) {
	empties, err := os.MkdirTemp(r.scratch, "")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(empties)
	for _, name := range j.Included() {
		if filepath.IsLocal(name) {
			_ = writeFile(filepath.Join(empties, name), "") // the compiler says so if it needs that one
		}
	}
	program := "cc"
	if compiler := r.side.KnownCompiler(ctx, j.Source); compiler != nil {
		program = compiler.Program
	}
	out, err := tool.Command{
		Args: []string{program, "-x", j.Language(), "-w", "-E", "-C", "-idirafter", empties, "-"},
		Dir:  r.scratch, Stdin: []byte(resolved), Timeout: r.timeout,
	}.Run(ctx)
	if err == nil && out.ExitCode != 0 {
		err = errors.New("the compiler cannot preprocess it")
	}
	return withoutSystemHeaders(string(out.Stdout), path.Clean), err
}

// libraryNames undoes the expansions that hide what cppcheck has rules for.
var libraryNames = strings.NewReplacer(
	"__builtin_va_", "va_", "__builtin_c23_va_", "va_", "__builtin_alloca", "alloca", "__builtin_offsetof", "offsetof",
	"(*__errno_location ())", "errno", "((void *)0)", "NULL", "((void*)0)", "NULL", "__extension__", "",
)

// maxPadding is the longest gap in a file that is filled with empty lines.
// A #line would be shorter, but may fall among a macro's arguments.
const maxPadding = 10_000

// withoutSystemHeaders turns a preprocessor's output into cppcheck's input.
// rename gives the name that a file has there.
func withoutSystemHeaders(output string, rename func(string) string) string {
	var text strings.Builder
	var last cpp.OutputLine
	for out := range cpp.Output(output) {
		if out.System || out.Text == "" {
			continue
		}
		// gcc breaks a line around each macro of a system header; those parts are joined.
		if gap := out.Line - last.Line; out.File == last.File && gap <= maxPadding && (gap > 0 || gap == 0 && out.Text[0] != '#') {
			text.WriteString(cmp.Or(strings.Repeat("\n", gap), " "))
		} else {
			text.WriteString("\n" + cpp.LineDirective(max(out.Line, 1), path.Clean(filepath.ToSlash(rename(out.File)))))
		}
		text.WriteString(out.Text)
		last = out
	}
	return text.String() + "\n"
}

var fileSuppression = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^#line \d+ "(.*)"$|cppcheck-suppress-file(?:\s*\[([\w., -]+)\]|\s+([\w.-]+))`)
})

// fileSuppressions returns the arguments that stand for the cppcheck-suppress-file
// comments in a text.
func fileSuppressions(text string) (args []string) {
	if !strings.Contains(text, "cppcheck-suppress-file") {
		return nil
	}
	file := ""
	for _, match := range fileSuppression().FindAllStringSubmatch(text, -1) {
		file = cmp.Or(match[1], file)
		for id := range strings.FieldsSeq(strings.ReplaceAll(match[2]+match[3], ",", " ")) {
			// Newer releases refuse a suppression that is given twice.
			if arg := "--suppress=" + id + ":" + file; !slices.Contains(args, arg) {
				args = append(args, arg)
			}
		}
	}
	return args
}
