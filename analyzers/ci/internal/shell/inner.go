package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
)

// checkInner checks the script that a command hands to another shell.
func (w *walker) checkInner(s *syntax.Stmt, f fate) {
	words := s.Cmd.(*syntax.CallExpr).Args
	args := values(words)
	if isPrint(args[0]) || isLogger(args[0]) {
		return
	}
	script, ok := w.innerScript(s, words, args)
	if !ok || isForWindows(script.Text.Value) {
		return
	}
	script.Name, script.unwatched, script.captured = w.scope(s), f.status == statusDropped, f.captured
	// The outer script may act on what the inner one prints.
	script.Failed = w.script.Failed || f.captured || f.status == statusWaived
	script.Inner = f.status != statusWaived && !isDetached(args)
	if len(w.reads["SHELLOPTS"]) > 0 { // exported, it carries the options along
		script.Options.Errexit = script.Options.Errexit || w.options.Errexit
		script.Options.Pipefail = script.Options.Pipefail || w.options.Pipefail
	}
	script.InCI, script.Compared = w.script.InCI, w.script.Compared
	w.steps += len(script.Text.Value)
	w.check(script, w.depth+1)
}

// isForWindows reports whether a remote command starts another language's shell.
func isForWindows(script string) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(script), " ")
	return among(strings.TrimSuffix(strings.ToLower(first), ".exe"), "powershell pwsh cmd")
}

func isDetached(args []string) bool {
	args = unwrap(args)
	end := slices.IndexFunc(args, func(arg string) bool { _, ok := Invoke([]string{arg}); return ok })
	return end > 0 && among(args[0], "docker podman") &&
		slices.ContainsFunc(args[:end], func(arg string) bool { return among(arg, "-d --detach -dit -itd -dt -td") })
}

func (w *walker) innerScript(s *syntax.Stmt, words []*syntax.Word, args []string) (Script, bool) {
	start := len(args) - len(unwrap(args))
	program := path.Base(args[start])
	if program == "ssh" {
		return w.remoteScript(s, words, args, start+1)
	}
	viaSSH := slices.Contains(args, "ssh")
	for i := start; i < len(args) && w.step(); i++ {
		line, skipped := args[i:], 0
		switch entrypoint, joined := strings.CutPrefix(args[i], "--entrypoint="); {
		case joined || i > 0 && args[i-1] == "--entrypoint":
			// The shell's arguments follow the image, which follows other options.
			skipped = slices.IndexFunc(line, isShellOption) - 1
			w.steps += 10 * len(line) // reading a word is several steps' work
			if skipped < 0 {
				continue
			}
			line = append([]string{entrypoint}, line[skipped+1:]...)
		case args[i] == "-c" && among(program, "su runuser sg flock script"),
			args[i] == "--command" && viaSSH:
			line, skipped = append([]string{"sh", "-c"}, line[1:]...), -1
		case strings.HasPrefix(args[i], "--command=") && viaSSH:
			script := w.scriptOf(words[i : i+1])
			var rest text.Builder
			rest.Copy(script.Text, min(len("--command="), len(script.Text.Value)), len(script.Text.Value))
			script.Text = rest.Text()
			return script, true
		}
		inv, ok := Invoke(line)
		if !ok {
			continue
		}
		w.steps += inv.Operand + len(s.Redirs)
		var script Script
		if inv.Command && inv.Operand < len(line) {
			at := i + skipped + inv.Operand
			script = w.scriptOf(words[at : at+1])
		} else if inv.Operand < len(line) && !hasFlag(line[1:inv.Operand], "s", "") {
			continue // it runs a file
		} else if script, ok = w.scriptOnStdin(s); !ok {
			continue
		}
		script.Shell, script.Options = inv.Shell, inv.Options
		return script, true
	}
	return Script{}, false
}

// isShellOption tells "-c" and "-euxo" from the options of "docker run".
func isShellOption(arg string) bool {
	return len(arg) > 1 && arg[0] == '-' && strings.Trim(arg[1:], "celouxv") == "" && strings.ContainsAny(arg, "co")
}

// remoteScript returns the script of an ssh command whose arguments start at i.
func (w *walker) remoteScript(s *syntax.Stmt, words []*syntax.Word, args []string, i int) (Script, bool) {
	skipOptions := func() {
		for ; i < len(args) && len(args[i]) > 1 && args[i][0] == '-'; i++ {
			if strings.IndexAny(args[i], "BbcDEeFIiJLlmOopQRSWw") == len(args[i])-1 {
				i++
			}
		}
	}
	skipOptions()
	// Of several variables in a row, the last is the host and the others hold options.
	for i+1 < len(args) && args[i] == unknown && (args[i+1] == unknown && i+2 < len(args) ||
		strings.Contains(args[i+1], "@") && !strings.Contains(args[i+1], " ") || strings.HasPrefix(args[i+1], "-")) {
		i++
		skipOptions()
	}
	i++ // the host
	skipOptions()

	i = min(i, len(args))
	inv, isShell := Invoke(unwrap(strings.Fields(strings.Join(args[i:], " "))))
	if script, ok := w.scriptOnStdin(s); ok && (i == len(args) || isShell && !inv.Command) {
		script.Options, script.Doubtful = inv.Options, true
		return script, true
	}
	if isShell && inv.Command && i+1 < len(args) {
		return w.innerScript(s, words[i:], args[i:])
	}
	script := w.scriptOf(words[i:])
	script.Doubtful = true // the other end may not run a POSIX shell
	return script, i < len(args)
}

func (w *walker) scriptOnStdin(s *syntax.Stmt) (Script, bool) {
	for _, r := range s.Redirs {
		switch {
		case r.Op == syntax.WordHdoc:
			return w.scriptOf([]*syntax.Word{r.Word}), true
		case r.Hdoc != nil:
			u := unquoter{program: w.program}
			escapable := "$`\\"
			if strings.ContainsAny(w.source(r.Word), `'"\`) {
				escapable = ""
			}
			u.parts(r.Hdoc.Parts, escapable)
			return u.script(), true
		}
	}
	return Script{}, false
}

// scriptOf joins words into a script, as the inner shell gets it. A variable
// that is given one value in the whole script stands for that value.
func (w *walker) scriptOf(words []*syntax.Word) Script {
	u := unquoter{program: w.program}
	for i, word := range words {
		if i > 0 {
			u.out.Put(" ", w.text.Origin(offset(word)))
		}
		if assigns := w.assigns[soleVariable(word)]; len(words) == 1 && len(assigns) == 1 && assigns[0].Value != nil {
			word = assigns[0].Value
		}
		u.parts(word.Parts, anyByte)
	}
	return u.script()
}

// An unquoter takes the quotes off words, keeping the origin of each byte.
type unquoter struct {
	*program
	out      text.Builder
	expanded bool // the outer shell puts in something that is not known
}

// anyByte says that a backslash escapes whatever follows it.
const anyByte = "any"

func (u *unquoter) script() Script {
	return Script{Text: u.out.Text(), Shell: "bash", Doubtful: u.expanded || strings.Contains(u.out.Text().Value, Hole)}
}

func (u *unquoter) parts(parts []syntax.WordPart, escapable string) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			u.literal(part.Value, offset(part), escapable)
		case *syntax.DblQuoted:
			u.parts(part.Parts, "$`\\\"")
		case *syntax.SglQuoted:
			if part.Dollar {
				u.literal(strings.NewReplacer(`\\`, `\\`, `\n`, "\\\n", `\t`, "\\\t").Replace(part.Value), offset(part)+2, anyByte)
			} else {
				u.literal(part.Value, offset(part)+1, "")
			}
		default:
			u.expanded = true
			u.out.Put(Hole, u.text.Origin(offset(part)))
		}
	}
}

func (u *unquoter) literal(value string, at int, escapable string) {
	source := u.text.Value
	for i := 0; i < len(value); i, at = i+1, at+1 {
		// The parser has dropped the line continuations.
		for at < len(source) && strings.HasPrefix(source[at:], "\\\n") && !strings.HasPrefix(value[i:], "\\\n") {
			at += 2
		}
		if value[i] == '\\' && i+1 < len(value) && (escapable == anyByte || strings.IndexByte(escapable, value[i+1]) >= 0) {
			i, at = i+1, at+1
		}
		u.out.Put(value[i:i+1], u.text.Origin(at))
	}
}
