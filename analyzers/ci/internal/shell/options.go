package shell

import (
	"path"
	"slices"
	"strings"
)

// Options are the shell's options that decide what a failure does.
type Options struct {
	Errexit  bool
	Pipefail bool

	relaxed bool // "set +e" said that failures are expected
}

// apply reads the options at the start of the arguments of "set" or of a
// shell. It returns the index of the first operand, and whether -c was given.
func (o *Options) apply(args []string) (operand int, command bool) {
	i := 0
	for ; i < len(args); i++ {
		arg := args[i]
		switch {
		case arg == "--" || arg == "-":
			return i + 1, command
		case arg == "--rcfile" || arg == "--init-file":
			i++
			continue
		case strings.HasPrefix(arg, "--"):
			continue
		case len(arg) < 2 || arg[0] != '-' && arg[0] != '+':
			return i, command
		}
		on := arg[0] == '-'
		for _, letter := range arg[1:] {
			switch letter {
			case 'c':
				command = true
			case 'e':
				o.set("errexit", on)
			case 'o', 'O':
				if i++; i < len(args) {
					o.set(args[i], on)
				}
			}
		}
	}
	return len(args), command
}

func (o *Options) set(name string, on bool) {
	switch name {
	case "errexit":
		o.Errexit, o.relaxed = on, !on
	case "pipefail":
		o.Pipefail = on
	}
}

// An Invocation is a command line that starts a shell.
type Invocation struct {
	Shell   string // "bash", "sh" or "dash"
	Options Options
	Operand int  // the index of the first argument that is no option
	Command bool // that argument is the script itself
}

// Invoke reads a command line. It reports false if the program is not a shell
// that this package understands.
func Invoke(args []string) (Invocation, bool) {
	if len(args) == 0 {
		return Invocation{}, false
	}
	var inv Invocation
	switch name := strings.TrimSuffix(path.Base(args[0]), ".exe"); name {
	case "bash", "sh", "dash":
		inv.Shell = name
	case "ash":
		inv.Shell = "dash"
	default:
		return inv, false
	}
	inv.Operand, inv.Command = inv.Options.apply(args[1:])
	inv.Operand++
	return inv, true
}

// Shebang returns the command line that a script's first line names, without
// "env" and its arguments. It is empty if there is none.
func Shebang(contents string) []string {
	rest, ok := strings.CutPrefix(contents, "#!")
	if !ok {
		return nil
	}
	line, _, _ := strings.Cut(rest, "\n")
	args := strings.Fields(line)
	if len(args) == 0 || !slices.Contains([]string{"env", "busybox", "with-contenv"}, path.Base(args[0])) {
		return args
	}
	args = args[1:]
	for len(args) > 0 && (args[0][0] == '-' || strings.Contains(args[0], "=")) {
		args = args[1:]
	}
	return args
}
