package cppcheck

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/text/decode"
	"github.com/diffgate/diffgate/internal/text/glob"
)

// arguments are c.cppcheck.args, sorted by the runs that take them. The options
// of the preprocessor are in none: they are among each source's flags.
type arguments struct {
	written  []string
	common   []string
	addons   []string
	ignored  []string // the paths of -i
	explores bool     // they ask for more #ifdef configurations than one
}

func parseArguments(words []string) arguments {
	args := arguments{written: words}
	for i := 0; i < len(words); i++ {
		word := words[i]
		if slices.Contains([]string{"-i", "-I", "-D", "-U"}, word) && i+1 < len(words) {
			i++
			word += words[i]
		}
		switch option, _, _ := strings.Cut(word, "="); {
		case strings.HasPrefix(word, "-i"):
			args.ignored = append(args.ignored, word[len("-i"):])
		case strings.HasPrefix(word, "-I"), strings.HasPrefix(word, "-D"), strings.HasPrefix(word, "-U"), option == "--include":
		case option == "--addon":
			args.addons = append(args.addons, word)
		default:
			args.explores = args.explores || option == "--force" || option == "-f" || option == "--max-configs" && word != "--max-configs=1"
			args.common = append(args.common, word)
		}
	}
	return args
}

// ignores reports whether -i leaves a file out. As in cppcheck, the path need
// not start at the root.
func (a *arguments) ignores(name string) bool {
	return slices.ContainsFunc(a.ignored, func(pattern string) bool { return glob.MatchPath("**/"+path.Clean(pattern), name) })
}

func (a *arguments) has(prefix string) bool {
	return slices.ContainsFunc(a.common, func(arg string) bool { return strings.HasPrefix(arg, prefix) })
}

// reserved are the options that would change what is analysed or where the
// results go, or write into the repository.
var reserved = []string{
	"--project", "--file-list", "--file-filter", "--output-file", "--output-format", "--plist-output", "--dump",
	"--cppcheck-build-dir", "--checkers-report", "--error-exitcode", "--check-config", "--includes-file", "--xml-version", "-E",
}

// fileOptions may name a file of the repository. Those that map to true must.
var fileOptions = map[string]bool{
	"--suppressions-list": true, "--suppress-xml": true, "--rule-file": true,
	"--library": false, "--platform": false, "--addon": false,
}

// names reports whether an argument names a file.
func (a *arguments) names(name string) bool {
	return slices.ContainsFunc(a.written, func(arg string) bool {
		option, value, _ := strings.Cut(arg, "=")
		_, takesFile := fileOptions[option]
		return takesFile && (path.Clean(value) == name || option == "--library" && path.Clean(value)+".cfg" == name)
	})
}

// configFile returns the file that an argument names, if it names one.
func configFile(tree *diffgate.Tree, arg string) (file diffgate.File, ok bool, err error) {
	option, value, _ := strings.Cut(arg, "=")
	if slices.Contains(reserved, option) {
		return file, false, fmt.Errorf("c.cppcheck.args has %s, but diffgate chooses cppcheck's input and output itself; remove it", option)
	}
	required, takesFile := fileOptions[option]
	if !takesFile || filepath.IsAbs(value) {
		return file, false, nil
	}
	if file, ok = tree.Lookup(path.Clean(value)); !ok && option == "--library" {
		file, ok = tree.Lookup(path.Clean(value) + ".cfg")
	}
	if !ok && required {
		return file, false, fmt.Errorf("c.cppcheck.args names %s, which the head does not have; paths start at the repository's root", value)
	}
	return file, ok, nil
}

// key stands for the arguments and the files that they name.
func (a *arguments) key(tree *diffgate.Tree) (string, error) {
	key := cache.NewKey("cppcheck").Add("args", a.written...)
	for _, arg := range a.written {
		file, ok, err := configFile(tree, arg)
		if err != nil {
			return "", err
		}
		option, value, _ := strings.Cut(arg, "=")
		if _, takesFile := fileOptions[option]; ok {
			key.Add(file.Path, file.ID)
		} else if takesFile && filepath.IsAbs(value) {
			data, _ := os.ReadFile(value) // cppcheck says so if it cannot read the file
			key.Add(option, string(data))
		}
	}
	return key.String(), nil
}

// withPlainFiles points arguments at copies of their files, made in dir, in the
// one encoding that cppcheck reads.
func withPlainFiles(tree *diffgate.Tree, args []string, dir string) ([]string, error) {
	args = slices.Clone(args)
	for i, arg := range args {
		file, ok, err := configFile(tree, arg)
		if err != nil {
			return nil, err
		}
		if !ok {
			continue
		}
		data, err := tree.Read(file.Path)
		if err != nil {
			return nil, err
		}
		name := filepath.Join(dir, "settings", file.Path)
		if err := writeFile(name, decode.Text(data)); err != nil {
			return nil, err
		}
		option, _, _ := strings.Cut(arg, "=")
		args[i] = option + "=" + name
	}
	return args, nil
}

func writeFile(name, text string) error {
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
		return cproject.NoSpace(err)
	}
	return nil
}
