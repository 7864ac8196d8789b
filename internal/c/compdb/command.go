package compdb

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/text/decode"
)

// A Command compiles one file. Its paths are relative to the repository's root
// or, outside it, absolute.
type Command struct {
	Path     string
	CXX      bool
	Compiler string
	Flags    []string // without the source, the output and the dependency files
}

// A Relocator turns entries into commands.
type Relocator struct {
	Root string // the repository, without symbolic links

	// Former is where the repository was when the database was written, if
	// that was elsewhere.
	Former string

	// Home is the database's folder. Response files may lie there or in Root.
	Home string

	// Pinned says that paths in Home stay absolute even inside Root.
	Pinned bool

	realDirs    map[string]string
	precompiled map[string]string // the headers that entries compile, by base name
}

const (
	maxResponseFiles = 64 // in one command
	maxResponseSize  = 16 << 20
)

// Commands converts the entries that compile C or C++. The result is sorted by
// path, and holds one of several commands that differ only as those for a
// static and a shared library do.
func (r *Relocator) Commands(entries []Entry) ([]Command, error) {
	r.precompiled = map[string]string{}
	for _, entry := range entries {
		if strings.HasPrefix(filepath.Ext(entry.File), ".h") {
			r.precompiled[filepath.Base(entry.File)] = r.Locate(r.absolute(r.Home, entry.Directory), entry.File)
		}
	}
	var commands []Command
	for _, entry := range entries {
		command, ok, err := r.command(entry)
		if err != nil {
			return nil, fmt.Errorf("the command for %s %w", entry.File, err)
		}
		if ok {
			commands = append(commands, command)
		}
	}
	// A parallel build lists its commands in any order.
	slices.SortFunc(commands, func(a, b Command) int {
		if a.Path != b.Path {
			return strings.Compare(a.Path, b.Path)
		}
		if order := slices.Compare(essence(a), essence(b)); order != 0 {
			return order
		}
		return slices.Compare(a.Flags, b.Flags)
	})
	return slices.CompactFunc(commands, func(a, b Command) bool {
		return a.Path == b.Path && slices.Equal(essence(a), essence(b))
	}), nil
}

// essence returns a command's words, less those that say how it is linked.
func essence(c Command) []string {
	return slices.DeleteFunc(append([]string{c.Compiler}, c.Flags...), func(word string) bool {
		macro, defines := strings.CutPrefix(strings.TrimSuffix(word, "=1"), "-D")
		if !defines {
			return strings.EqualFold(word, "-fPIC") || strings.EqualFold(word, "-fPIE") || strings.HasPrefix(word, "-fvisibility")
		}
		return slices.Contains([]string{"PIC", "EXPORTS", "SHARED", "STATIC", "DLL"}, macro[strings.LastIndex(macro, "_")+1:])
	})
}

func (r *Relocator) command(entry Entry) (command Command, ok bool, err error) {
	dir := r.absolute(r.Home, entry.Directory)
	words, err := r.expand(dir, withoutLaunchers(entry.Arguments))
	if err != nil || len(words) == 0 || slices.Contains(words, "-cc1") {
		return Command{}, false, err
	}
	command = Command{Path: r.Locate(dir, entry.File), Compiler: words[0]}
	if strings.ContainsAny(command.Compiler, `/\`) {
		if command.Compiler = r.Locate(dir, words[0]); !filepath.IsAbs(command.Compiler) {
			command.Compiler = "./" + command.Compiler
		}
	}
	language := Language(entry.File)
	if language == "c" && strings.Contains(filepath.Base(command.Compiler), "++") {
		language = "c++"
	}
	for flag := range Flags(portable(words)) {
		switch {
		case flag.Name == "-x":
			language = flag.Value
		case flag.concernsOutput() || flag.isInput() || flag.Name == entry.File:
			continue
		case flag.IsForcedInclude() && !exists(r.absolute(dir, flag.Value)):
			// It lies in the search path, or, with Meson, only its precompiled form does.
			flag.Value = Operand(cmp.Or(r.precompiled[flag.Value], flag.Value))
		case flag.IsPath():
			flag.Value = Operand(r.Locate(dir, flag.Value))
		case flag.HasPrefix("-specs=", "--specs=", "-fsanitize-ignorelist=", "-fsanitize-blacklist=", "-frandomize-layout-seed-file="):
			// A name that is no file here is one of the compiler's own.
			if option, name, _ := strings.Cut(flag.Name, "="); exists(r.absolute(dir, name)) {
				flag.Name = option + "=" + r.Locate(dir, name)
			}
		case flag.Name == "-D":
			flag.Value = r.withoutRoot(flag.Value)
		}
		command.Flags = append(command.Flags, flag.Words()...)
	}
	command.CXX = language == "c++"
	return command, language == "c" || language == "c++", nil
}

// withoutLaunchers removes what stands before the compiler.
func withoutLaunchers(words []string) []string {
	for len(words) > 1 && !strings.HasPrefix(words[1], "-") {
		name, _, assigns := strings.Cut(words[0], "=")
		if !IsLauncher(words[0]) && (!assigns || strings.ContainsAny(name, `/\`)) {
			break
		}
		words = words[1:]
	}
	return words
}

// IsLauncher reports whether a program runs the compiler that follows it.
func IsLauncher(program string) bool {
	name := strings.TrimSuffix(filepath.Base(program), ".exe")
	return slices.Contains([]string{"ccache", "sccache", "distcc", "icecc", "buildcache", "env"}, name)
}

// portable returns the arguments of a command as gcc would take them.
func portable(words []string) []string {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(words[0])), ".exe")
	microsoft := name == "cl" || name == "clang-cl"
	var args []string
	for i := 1; i < len(words); i++ {
		switch word := words[i]; {
		case word == "-Xclang" && i+3 < len(words) && words[i+1] == "-include":
			args = append(args, "-include", words[i+3])
			i += 3
		case strings.HasPrefix(word, "-Wp,") && !strings.HasPrefix(word, "-Wp,-M"):
			args = append(args, strings.Split(word, ",")[1:]...)
		case microsoft && len(word) > 1 && word[0] == '/':
			if strings.Contains("IDU", word[1:2]) {
				args = append(args, "-"+word[1:])
			}
		default:
			args = append(args, word)
		}
	}
	return args
}

// expand replaces each @file by the words in it.
func (r *Relocator) expand(dir string, words []string) ([]string, error) {
	for i, files := 1, 0; i < len(words); {
		name, ok := strings.CutPrefix(words[i], "@")
		if !ok {
			i++
			continue
		}
		if files++; files > maxResponseFiles {
			return nil, fmt.Errorf("names more than %d response files, or one that names itself", maxResponseFiles)
		}
		text, err := r.readResponse(r.absolute(dir, name))
		// CMake names a map of C++ modules that only a build writes.
		if err != nil && !strings.HasSuffix(name, ".modmap") {
			return nil, fmt.Errorf("names the response file %s, which %w", name, err)
		}
		words = slices.Concat(words[:i], Split(text), words[i+1:])
	}
	return words, nil
}

func (r *Relocator) readResponse(path string) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", fmt.Errorf("is missing: %w", err)
	}
	// Its words end up in reports, so a database must not name just any file.
	if !within(r.Root, path) && !within(r.Home, path) || within(filepath.Join(r.Root, ".git"), path) {
		return "", fmt.Errorf("lies outside the repository's files and %s", r.Home)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxResponseSize {
		return "", fmt.Errorf("is not a file of at most %d MiB", maxResponseSize>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("cannot be read: %w", err)
	}
	return decode.Text(data), nil
}

// Locate returns the place of a path that is absolute or relative to dir:
// relative to the root if it lies in the repository, else absolute.
func (r *Relocator) Locate(dir, name string) string {
	path := r.absolute(dir, name)
	if !within(r.Root, path) {
		real := r.resolve(path)
		if !within(r.Root, real) {
			return path
		}
		path = real
	}
	if r.Pinned && within(r.Home, path) {
		return path
	}
	rel, _ := filepath.Rel(r.Root, path)
	return filepath.ToSlash(rel)
}

func (r *Relocator) absolute(dir, name string) string {
	if !filepath.IsAbs(name) {
		return filepath.Join(dir, name)
	}
	if r.Former != "" && within(r.Former, name) {
		rel, _ := filepath.Rel(r.Former, name)
		return filepath.Join(r.Root, rel)
	}
	return filepath.Clean(name)
}

// resolve follows the symbolic links that lead to the repository, and none
// inside it, since those are each side's own.
func (r *Relocator) resolve(path string) string {
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	real, known := r.realDirs[path]
	if known {
		return real
	}
	parent = r.resolve(parent)
	real = filepath.Join(parent, filepath.Base(path))
	if !within(r.Root, parent) {
		if target, err := filepath.EvalSymlinks(real); err == nil {
			real = target
		}
	}
	if r.realDirs == nil {
		r.realDirs = map[string]string{}
	}
	r.realDirs[path] = real
	return real
}

func (r *Relocator) withoutRoot(text string) string {
	for _, root := range []string{r.Root, r.Former} {
		if len(root) > 1 {
			text = strings.ReplaceAll(text, root+"/", "./")
			text = strings.ReplaceAll(text, root+`"`, `."`)
		}
	}
	return text
}

func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
