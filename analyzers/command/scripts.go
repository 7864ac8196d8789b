package command

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/text/decode"
)

// A tool may be the repository's own script, and then its results are stale
// once that changes. Which files a command runs is not declared, so every word
// of it, and of the scripts that it names, is tried as a path. A wrong guess
// costs a needless run; a missed file would let the cache pass a change.

// launchers are programs that take their work from a file which no word names.
var launchers = map[string][]string{
	"make": {"GNUmakefile", "makefile", "Makefile"}, "just": {"justfile", "Justfile"}, "task": {"Taskfile.yml", "Taskfile.yaml"},
	"npm": {"package.json"}, "pnpm": {"package.json"}, "yarn": {"package.json"},
}

// namedFiles returns the paths that the command's words may stand for.
func (t *linter) namedFiles() (program string, named []string) {
	if first := t.Command[0]; strings.Contains(first, "/") && !path.IsAbs(first) {
		program = path.Join(t.Dir, first)
		named = append(named, program)
	}
	for i, argument := range t.Command[1:] {
		named = append(named, path.Join(t.Dir, argument[strings.LastIndex(argument, "=")+1:]))
		for _, word := range pathWords(argument) {
			named = append(named, path.Join(t.Dir, word))
		}
		if t.Command[i] == "-m" { // a module of Python
			module := path.Join(t.Dir, strings.ReplaceAll(argument, ".", "/"))
			named = append(named, module+".py", module+"/__main__.py")
		}
	}
	slices.Sort(named)
	return program, slices.Compact(named)
}

// isConfig reports whether a file is the tool or its settings: one that Config
// matches, or that the command names and does not judge.
func (t *linter) isConfig(name string) bool {
	return name == t.program || matchesAny(t.Config, name) ||
		slices.Contains(t.named, name) && !matchesAny(t.Files, name) && !matchesAny(t.Inputs, name)
}

// maxOwnFiles bounds the search for a tool's scripts.
const maxOwnFiles = 200

// ownFiles returns the files of a tree that the command names, and the scripts
// that those name in turn.
func (t *linter) ownFiles(tree *diffgate.Tree) (found []string) {
	tried := map[string]bool{}
	add := func(name string) {
		if !tried[name] && filepath.IsLocal(name) && len(found) < maxOwnFiles {
			if _, ok := tree.Lookup(name); ok {
				found = append(found, name)
			}
		}
		tried[name] = true
	}
	for _, name := range t.named {
		add(name)
	}
	for _, word := range pathWords(strings.Join(t.Command, " ")) {
		for _, name := range launchers[word] {
			add(path.Join(t.Dir, name))
		}
	}
	for i := 0; i < len(found); i++ {
		script := found[i]
		ext := path.Ext(script)
		for _, word := range pathWords(scriptText(tree, script)) {
			for _, dir := range []string{t.Dir, path.Dir(script)} {
				// An import leaves out the extension, and in Python has dots for slashes.
				for _, name := range []string{word, word + ext, strings.ReplaceAll(word, ".", "/") + ext} {
					// Of a file that the tool judges, a script's mention is mostly to leave it out.
					if name = path.Join(dir, name); !matchesAny(t.Files, name) || ext != "" && path.Ext(name) == ext {
						add(name)
					}
				}
			}
		}
	}
	return found
}

// scriptText returns the text of a file that may run others, and "" for any other.
func scriptText(tree *diffgate.Tree, name string) string {
	const maxScript = 256 << 10
	if file, _ := tree.Lookup(name); file.Size > maxScript {
		return ""
	}
	data, _ := tree.Read(name) // the tool will say so if it cannot be read
	isLauncherFile := false
	for _, names := range launchers {
		isLauncherFile = isLauncherFile || slices.Contains(names, path.Base(name))
	}
	if isLauncherFile || bytes.HasPrefix(data, []byte("#!")) ||
		slices.Contains([]string{".sh", ".bash", ".py", ".pl", ".rb", ".js", ".mjs", ".cjs", ".ts", ".mk"}, path.Ext(name)) {
		return decode.Text(data)
	}
	return ""
}

// pathWords splits a script where no plain path goes on.
func pathWords(script string) []string {
	var words []string
	for word := range strings.FieldsFuncSeq(script, func(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'`;|&<>(){}[]=,:@", r) }) {
		if strings.HasPrefix(word, "$") {
			_, word, _ = strings.Cut(word, "/") // "$dir/lib.sh"
		}
		if word = strings.TrimPrefix(word, "/"); word != "" && word[0] != '-' {
			words = append(words, word)
		}
	}
	return words
}
