package cproject

// A compile command can run any program, and a pull request can add a database
// where it is looked for. So of a committed database that the configuration
// does not name, only the flags that describe the code are used.

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/compdb"
	"github.com/diffgate/diffgate/internal/tool"
)

// isCommitted reports whether git tracks a file of the work tree, or may.
func isCommitted(ctx context.Context, root, file string) bool {
	name, err := filepath.Rel(root, file)
	if err != nil || !filepath.IsLocal(name) {
		return false
	}
	out, err := tool.Command{
		Args: []string{"git", "--literal-pathspecs", "ls-files", "--recurse-submodules", "--", name}, Dir: root, Timeout: probeTimeout,
	}.Run(ctx)
	return err != nil || out.ExitCode != 0 || len(out.Stdout) > 0
}

func (db *database) restrict(pass *diffgate.Pass) {
	dropped := ""
	for i := range db.Commands {
		command := &db.Commands[i]
		name := filepath.Base(command.Compiler)
		if !compilerName().MatchString(name) || compdb.IsLauncher(name) {
			dropped, name = name, "cc"
		}
		var flags []string
		for flag := range compdb.Flags(command.Flags) {
			if describesCode(flag) {
				flags = append(flags, flag.Words()...)
			} else {
				dropped = tool.Quote(flag.Words()...)
			}
		}
		command.Compiler, command.Flags = name, flags
	}
	if dropped != "" {
		pass.Noticef("%s is committed, so parts of its commands were left out, such as %s; name it in c.compile-commands to trust it", db.name, dropped)
	}
}

func describesCode(flag compdb.Flag) bool {
	switch {
	case flag.IsSearchDir() || flag.IsForcedInclude():
		return filepath.IsLocal(flag.Value) && flag.Value[0] != '@' || isSystemDir(flag.Value)
	case flag.Name == "-x":
		return flag.Value == "c" || flag.Value == "c++"
	case flag.HasPrefix("-W"):
		return !strings.Contains(flag.Name, ",")
	case flag.HasPrefix("-f", "-m"):
		return suitsClang(flag)
	}
	return flag.HasPrefix("-D", "-U", "-O", "-std=", "-ansi", "-pedantic", "-pthread")
}
