package linters

import (
	"bytes"
	"path"
	"strings"
	"unicode"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/imports"
)

type goimportsSettings struct{ LocalPrefixes []string }

var goimportsPrefix Global

var goimportsLinter = &Linter{
	Name: "goimports", Summary: "report code that goimports would change", URL: "https://pkg.go.dev/golang.org/x/tools/cmd/goimports",
	YieldsTo: []string{"gofmt", "gofumpt"},
	build: configured(goimportsSettings{}, func(s goimportsSettings, _ *Env) (*analysis.Analyzer, error) {
		// Code that compiles has no import to add or remove, so nothing is looked for on disk.
		options := &imports.Options{Comments: true, TabIndent: true, TabWidth: 8, FormatOnly: true}
		formatter := newFormatter("goimports", func(p *pass, f *File, text []byte) ([]byte, error) {
			return imports.Process(f.Path, nameImports(p, f, text), options)
		})
		prefix := strings.Join(s.LocalPrefixes, ",")
		return goimportsPrefix.Guard(formatter, prefix, func() error {
			imports.LocalPrefix = prefix
			return nil
		}), nil
	}),
}

// nameImports spells out a package's name where its path suggests another, as
// goimports does when it may load packages.
func nameImports(p *pass, f *File, text []byte) []byte {
	for _, spec := range f.Syntax.Imports {
		name := p.TypesInfo.PkgNameOf(spec)
		if spec.Name != nil || name == nil || name.Name() == suggestedName(importPath(spec)) {
			continue
		}
		lines := bytes.SplitAfter(text, []byte("\n"))
		line := &lines[f.PositionFor(spec.Pos(), false).Line-1]
		*line = bytes.Replace(*line, []byte(spec.Path.Value), []byte(name.Name()+" "+spec.Path.Value), 1)
		text = bytes.Join(lines, nil)
	}
	return text
}

// suggestedName gives "yaml" for gopkg.in/yaml.v3, example.com/go-yaml and example.com/yaml/v2.
func suggestedName(importPath string) string {
	dir, name := path.Split(importPath)
	if number, ok := strings.CutPrefix(name, "v"); ok && dir != "" && number != "" && strings.Trim(number, "0123456789") == "" {
		name = path.Base(dir)
	}
	name = strings.TrimPrefix(name, "go-")
	if end := strings.IndexFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }); end >= 0 {
		return name[:end]
	}
	return name
}
