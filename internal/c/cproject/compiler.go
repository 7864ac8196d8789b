package cproject

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/compdb"
	"github.com/diffgate/diffgate/internal/tool"
)

// A Compiler is what a gcc or clang says about itself, for one language and target.
type Compiler struct {
	Program    string
	Macros     map[string]string // the object-like ones that it predefines
	SystemDirs []string          // where it looks for headers unasked
}

// IsClang reports whether the compiler is clang, under whatever name.
func (c *Compiler) IsClang() bool { return c.Macros["__clang__"] != "" }

// GCCVersion returns gcc's major version, or 0 for another compiler.
func (c *Compiler) GCCVersion() int {
	if c.IsClang() {
		return 0
	}
	version, _ := strconv.Atoi(c.Macros["__GNUC__"])
	return version
}

// Compiler asks the compiler of a source about itself, once for all that share
// its language and target.
func (s *Side) Compiler(ctx context.Context, source *Source) (*Compiler, error) {
	args := []string{s.program(source.Compiler), "-x", source.Language()}
	for flag := range compdb.Flags(source.Flags) {
		if flag.HasPrefix("-std=", "-ansi", "-m", "-O", "-target", "--target=", "-arch", "-pthread", "-fopenmp", "-ffreestanding") {
			args = append(args, flag.Words()...)
		}
	}
	return s.project.compilers.get(strings.Join(args, "\x00"), func() (*Compiler, error) {
		if _, err := exec.LookPath(args[0]); err != nil {
			return nil, fmt.Errorf("the compile commands name %s, which is not installed: install it, or generate them again on this machine", source.Compiler)
		}
		command := tool.Command{Args: append(args, "-E", "-dM", "-v", os.DevNull), Env: []string{"LC_ALL=C"}, Timeout: probeTimeout}
		out, err := command.Run(ctx)
		if err != nil {
			return nil, err
		}
		if out.ExitCode != 0 {
			nowhere := &Layout{Dir: s.pass.Tree.Root(), tree: s.pass.Tree}
			return nil, fmt.Errorf("`%s` failed, so it is no gcc or clang that takes the build's flags: %s", command, nowhere.FirstError(out.Stderr).Message)
		}
		return parseCompiler(args[0], string(out.Stdout), string(out.Stderr)), nil
	})
}

// program returns a compiler's name as it can be run from any folder.
func (s *Side) program(name string) string {
	if strings.HasPrefix(name, "./") {
		return filepath.Join(s.pass.Tree.Root(), name)
	}
	if _, err := os.Stat(name); filepath.IsAbs(name) && err != nil {
		// The database may come from a machine that keeps it elsewhere.
		return filepath.Base(name)
	}
	return name
}

func parseCompiler(program, macros, log string) *Compiler {
	compiler := &Compiler{Program: program, Macros: map[string]string{}}
	for line := range strings.Lines(macros) {
		if definition, ok := strings.CutPrefix(strings.TrimSpace(line), "#define "); ok {
			if name, value, _ := strings.Cut(definition, " "); !strings.Contains(name, "(") {
				compiler.Macros[name] = value
			}
		}
	}
	_, list, _ := strings.Cut(log, "#include <...> search starts here:")
	list, _, _ = strings.Cut(list, "End of search list.")
	for line := range strings.Lines(list) {
		if dir := strings.TrimSpace(line); dir != "" {
			compiler.SystemDirs = append(compiler.SystemDirs, filepath.Clean(dir))
		}
	}
	return compiler
}

// Compilers identifies the side's compilers, for an analyzer's Tool. The error
// is that of the first one that does not answer; the text covers the others.
func (s *Side) Compilers(ctx context.Context) (string, error) {
	var names, identities []string
	var firstErr error
	for _, source := range s.Sources {
		if !s.HasDatabase() || slices.Contains(names, source.Compiler) {
			continue
		}
		names = append(names, source.Compiler)
		compiler, err := s.Compiler(ctx, source)
		if err != nil {
			if firstErr == nil {
				firstErr = err
			}
			continue
		}
		machine, _ := tool.Command{Args: []string{compiler.Program, "-dumpmachine"}, Timeout: probeTimeout}.Run(ctx)
		identities = append(identities, fmt.Sprintf("%s %s for %s",
			filepath.Base(source.Compiler), strings.Trim(compiler.Macros["__VERSION__"], `"`), strings.TrimSpace(string(machine.Stdout))))
	}
	slices.Sort(identities)
	return strings.Join(identities, ", "), firstErr
}

// Language returns "c" or "c++".
func (s *Source) Language() string {
	if s.CXX {
		return "c++"
	}
	return "c"
}

// Lenient returns flags with which no warning is an error or ends a compilation.
func Lenient(flags []string) []string {
	var words []string
	for flag := range compdb.Flags(flags) {
		switch {
		case flag.Name == "-Werror" || flag.Name == "-Wfatal-errors" || flag.HasPrefix("-fmax-errors"):
			continue
		case flag.Name == "-pedantic-errors":
			flag.Name = "-pedantic"
		case flag.HasPrefix("-Werror=", "-Werror-"):
			flag.Name = "-W" + flag.Name[len("-Werror="):]
		}
		words = append(words, flag.Words()...)
	}
	return words
}

// Compile runs the source's own compiler with its flags, made lenient, and
// more. Those must keep it from writing into the layout.
func (s *Side) Compile(ctx context.Context, layout *Layout, source *Source, more ...string) (tool.Output, *diffgate.Failure) {
	compiler, err := s.Compiler(ctx, source)
	if err != nil {
		return tool.Output{}, &diffgate.Failure{Kind: diffgate.FailureBroken, Message: err.Error()}
	}
	flags := Lenient(slices.Concat(source.Flags, more))
	operands := []string{"-x", source.Language(), source.Operand()}
	command := tool.Command{
		Args:    slices.Concat([]string{compiler.Program}, flags, operands),
		Dir:     layout.Dir,
		Env:     []string{"LC_ALL=C", "CCACHE_DISABLE=1"},
		Timeout: s.pass.Timeout,
	}
	out, err := command.Run(ctx)
	if err == nil && out.ExitCode == 0 {
		return out, nil
	}
	command.Args = slices.Concat([]string{source.Compiler}, Lenient(source.Flags), []string{"-fsyntax-only"}, operands)
	if err != nil {
		return out, RunFailure(command, err)
	}
	failure := layout.FirstError(out.Stderr)
	failure.Command = command.String()
	if strings.Contains(failure.Message, "Killed signal terminated program") {
		failure.Kind = diffgate.FailureKilled
	}
	return out, &failure
}
