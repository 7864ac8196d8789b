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
	Target     string            // such as x86_64-linux-gnu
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

// Identity tells the compiler from others, on any machine.
func (c *Compiler) Identity() string {
	return fmt.Sprintf("%s %s for %s", filepath.Base(c.Program), strings.Trim(c.Macros["__VERSION__"], `"`), c.Target)
}

// targetFlags returns the flags that say what a source is compiled for. They
// hold only together: a kernel's -mcmodel needs its -fno-PIE.
func (s *Source) targetFlags() (words []string) {
	for flag := range compdb.Flags(s.Flags) {
		if !flag.IsSearchDir() && !flag.IsForcedInclude() && !flag.HasPrefix("-D", "-U", "-W", "-w", "-pedantic") && flag.Name != "-x" {
			words = append(words, flag.Words()...)
		}
	}
	return words
}

// Compiler asks the compiler of a source about itself, once for all that share
// its language and target.
func (s *Side) Compiler(ctx context.Context, source *Source) (*Compiler, error) {
	args := append([]string{source.Compiler, "-x", source.Language()}, source.targetFlags()...)
	return s.project.compilers.Do(strings.Join(args, "\x00"), func() (*Compiler, error) {
		args[0] = s.program(source.Compiler)
		if _, err := exec.LookPath(args[0]); err != nil {
			return nil, &diffgate.Failure{
				Kind: diffgate.FailureMissingTool, Message: "the compile commands name " + source.Compiler + ", which is not installed",
				Remedy: "install it, or generate them again on this machine",
			}
		}
		root := s.pass.Tree.Root()
		command := tool.Command{Args: append(args, "-E", "-dM", "-v", os.DevNull), Dir: root, Env: []string{"LC_ALL=C"}, Timeout: probeTimeout}
		out, err := command.Run(ctx)
		if err != nil {
			return nil, err
		}
		if out.ExitCode != 0 {
			return nil, fmt.Errorf("`%s` failed, so it is no gcc or clang that takes the build's flags: %s", command, s.PathsIn(root).FirstError(out.Stderr).Message)
		}
		return parseCompiler(args[0], string(out.Stdout), string(out.Stderr)), nil
	})
}

// KnownCompiler returns the build's compiler for a source, or nil if there is no
// build or its compiler does not answer.
func (s *Side) KnownCompiler(ctx context.Context, source *Source) *Compiler {
	if !s.HasDatabase() {
		return nil
	}
	compiler, _ := s.Compiler(ctx, source)
	return compiler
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
	_, target, _ := strings.Cut(log, "Target: ")
	compiler.Target, _, _ = strings.Cut(target, "\n")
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
		identities = append(identities, compiler.Identity())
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
		return tool.Output{}, diffgate.FailureOf(err)
	}
	out, failure := s.compile(ctx, layout, compiler.Program, Lenient(slices.Concat(source.Flags, more)), source)
	if failure != nil {
		failure.Command = tool.Quote(slices.Concat([]string{source.Compiler}, Lenient(source.Flags), []string{"-fsyntax-only"}, source.operands())...)
	}
	return out, failure
}

func (s *Source) operands() []string { return []string{"-x", s.Language(), s.Operand()} }

func (s *Side) compile(ctx context.Context, layout *Layout, program string, flags []string, source *Source) (tool.Output, *diffgate.Failure) {
	command := tool.Command{
		Args: slices.Concat([]string{program}, flags, source.operands()),
		Dir:  layout.Dir,
		// A fixed date keeps __DATE__ and __TIME__ from changing a view.
		Env:     []string{"LC_ALL=C", "CCACHE_DISABLE=1", "SOURCE_DATE_EPOCH=1700000000"},
		Timeout: s.pass.Timeout,
	}
	out, err := command.Run(ctx)
	switch {
	case err != nil:
		return out, RunFailure(command, err)
	case out.ExitCode == 0:
		return out, nil
	}
	failure := layout.FirstError(out.Stderr)
	if strings.Contains(failure.Message, "Killed signal terminated program") {
		failure.Kind = diffgate.FailureKilled
	}
	return out, &failure
}
