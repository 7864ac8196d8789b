package cppcheck

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/compdb"
	"github.com/diffgate/diffgate/internal/c/cproject"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/text/decode"
)

// reserved are the options that would change what is analysed or where the
// results go, or write into the repository.
var reserved = []string{
	"--project", "--file-list", "--file-filter", "--output-file", "--output-format", "--plist-output", "--dump",
	"--cppcheck-build-dir", "--checkers-report", "--error-exitcode", "--check-config", "--includes-file", "--xml-version", "-E",
}

// fileOptions may name a file of the repository. Those that map to true must.
var fileOptions = map[string]bool{
	"--suppressions-list": true, "--suppress-xml": true, "--rule-file": true,
	"--library": false, "--platform": false,
}

// configFile returns the head's file that an argument names, if it names one.
func configFile(head *diffgate.Tree, arg string) (file diffgate.File, ok bool, err error) {
	option, value, _ := strings.Cut(arg, "=")
	if slices.Contains(reserved, option) {
		return file, false, fmt.Errorf("c.cppcheck.args has %s, but diffgate chooses cppcheck's input and output itself; remove it", option)
	}
	if option == "--addon" {
		return file, false, fmt.Errorf("c.cppcheck.args has %s, which writes dump files among the sources; run it as an analyzer of your own", arg)
	}
	required, takesFile := fileOptions[option]
	if !takesFile || filepath.IsAbs(value) {
		return file, false, nil
	}
	if file, ok = head.Lookup(path.Clean(value)); !ok && option == "--library" {
		file, ok = head.Lookup(path.Clean(value) + ".cfg")
	}
	if !ok && required {
		return file, false, fmt.Errorf("c.cppcheck.args names %s, which the head does not have; paths start at the repository's root", value)
	}
	return file, ok, nil
}

func settingsKey(head *diffgate.Tree, args []string, hasDatabase bool) (string, error) {
	key := cache.NewKey("cppcheck").Add("args", args...).Add("database", strconv.FormatBool(hasDatabase))
	for _, arg := range args {
		file, ok, err := configFile(head, arg)
		if err != nil {
			return "", err
		}
		if ok {
			key.Add(file.Path, file.ID)
		} else if option, value, _ := strings.Cut(arg, "="); filepath.IsAbs(value) && (fileOptions[option] || option == "--library") {
			// cppcheck says so if it cannot read the file.
			data, _ := os.ReadFile(value)
			key.Add(option, string(data))
		}
	}
	return key.String(), nil
}

// withHeadFiles points the arguments at copies of the head's files, made in dir.
func withHeadFiles(head *diffgate.Tree, args []string, dir string) ([]string, error) {
	args = slices.Clone(args)
	for i, arg := range args {
		file, ok, err := configFile(head, arg)
		if err != nil {
			return nil, err
		}
		if !ok {
			continue
		}
		data, err := head.Read(file.Path)
		if err != nil {
			return nil, err
		}
		name := filepath.Join(dir, strconv.Itoa(i)+"-"+path.Base(file.Path))
		if err := os.WriteFile(name, []byte(decode.Text(data)), 0o600); err != nil {
			return nil, err
		}
		option, _, _ := strings.Cut(arg, "=")
		args[i] = option + "=" + name
	}
	return args, nil
}

// dialect returns the arguments for a source's language, standard and target.
// compiler may be nil.
func dialect(source *cproject.Source, compiler *cproject.Compiler) []string {
	args := []string{"--language=" + source.Language()}
	standard := ""
	for flag := range compdb.Flags(source.Flags) {
		if name, ok := strings.CutPrefix(flag.Name, "-std="); ok {
			standard = strings.NewReplacer("gnu++", "c++", "gnu", "c", "90", "89", "98", "03").Replace(name)
		}
	}
	// Any later standard is cppcheck's default, and old versions reject its name.
	if slices.Contains([]string{"c89", "c99", "c11", "c++03", "c++11", "c++14", "c++17"}, standard) {
		args = append(args, "--std="+standard)
	}
	if compiler != nil && compiler.Macros["__SIZEOF_POINTER__"] == "4" {
		args = append(args, "--platform=unix32")
	}
	return args
}

// preprocessorArgs returns the arguments with which cppcheck's own preprocessor
// sees what the compiler's does, as far as the repository's headers go.
func preprocessorArgs(source *cproject.Source, compiler *cproject.Compiler, oneConfiguration bool) []string {
	var args []string
	for _, dir := range source.SearchDirs() {
		args = append(args, "-I"+dir)
	}
	for _, header := range source.Forced() {
		args = append(args, "--include="+header)
	}
	if !oneConfiguration {
		return args
	}
	// Any -D makes cppcheck check that configuration alone.
	macros := map[string]string{"__CPPCHECK__": "1"}
	if compiler != nil {
		// Without these, all under "#ifdef __linux__" would go unread.
		for _, name := range source.Reserved() {
			if value, ok := compiler.Macros[name]; ok {
				macros[name] = value
			}
		}
	}
	for flag := range compdb.Flags(source.Flags) {
		name, value, hasValue := strings.Cut(flag.Value, "=")
		switch {
		case flag.Name == "-U":
			delete(macros, name)
		case flag.Name == "-D" && hasValue:
			macros[name] = value
		case flag.Name == "-D":
			macros[name] = "1"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(macros)) {
		args = append(args, "-D"+name+"="+macros[name])
	}
	return args
}
