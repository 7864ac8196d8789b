package clangtidy

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/text/decode"
)

const configName = ".clang-tidy"

// configs are the files that configure clang-tidy on one side. They are the
// head's, except in a folder that only this side has.
type configs struct {
	root     string
	texts    map[string][]byte // by path
	explicit string            // the one that --config-file names
	inline   bool              // the arguments hold the configuration
	filter   string            // of --header-filter
}

func readConfigs(pass *diffgate.Pass, args []string) (*configs, error) {
	c := &configs{root: filepath.ToSlash(pass.Head.Root()), texts: map[string][]byte{}}
	read := func(tree *diffgate.Tree, name string) error {
		data, err := tree.Read(name)
		c.texts[name] = []byte(decode.Text(data))
		return err
	}
	for _, arg := range args {
		switch option, value := splitOption(arg); option {
		case "config":
			c.inline = true
		case "header-filter":
			c.filter = value
		case "config-file":
			c.explicit = path.Clean(value)
			if read(pass.Head, c.explicit) != nil {
				return nil, fmt.Errorf("c.clang-tidy.args names %q, which the head does not have; write --config-file=PATH, from the repository's root", value)
			}
		}
	}
	names := slices.Clone(pass.Head.Ignored())
	for _, file := range pass.Head.Files() {
		names = append(names, file.Path)
	}
	for _, name := range names {
		if path.Base(name) == configName {
			if err := read(pass.Head, name); err != nil {
				return nil, err
			}
		}
	}
	// A folder that the change renames takes its configuration along.
	for _, name := range pass.Changed {
		dir := path.Dir(name) + "/"
		inFolder := func(file diffgate.File) bool { return strings.HasPrefix(file.Path, dir) }
		if path.Base(name) == configName && dir != "./" && !slices.ContainsFunc(pass.Head.Files(), inFolder) && pass.Tree != pass.Head {
			if err := read(pass.Tree, name); err != nil {
				return nil, err
			}
		}
	}
	return c, nil
}

// chain lists the files that could configure a source or header, the closest first.
func (c *configs) chain(name string) []string {
	var chain []string
	if c.explicit != "" {
		chain = append(chain, c.explicit)
	}
	for name != "." {
		name = path.Dir(name)
		if _, ok := c.texts[path.Join(name, configName)]; ok {
			chain = append(chain, path.Join(name, configName))
		}
	}
	return chain
}

func (c *configs) applyTo(name string) bool { return c.inline || len(c.chain(name)) > 0 }

// key covers the configuration of files. Some checks read that of each header.
func (c *configs) key(files []string) string {
	used := map[string]bool{}
	for _, name := range files {
		if len(used) == len(c.texts) {
			break
		}
		for _, config := range c.chain(name) {
			used[config] = true
		}
	}
	key := cache.NewKey("clang-tidy configuration")
	for _, name := range slices.Sorted(maps.Keys(used)) {
		key.Add(name, string(c.texts[name]))
	}
	return key.String()
}

// replacements returns what to write into a tree, or remove from it, for it to
// hold these files and no others.
func (c *configs) replacements(tree *diffgate.Tree) map[string][]byte {
	replaced := map[string][]byte{}
	for _, file := range tree.Files() {
		if _, kept := c.texts[file.Path]; !kept && path.Base(file.Path) == configName {
			replaced[file.Path] = nil
		}
	}
	for name, text := range c.texts {
		file, _ := tree.Lookup(name)
		if own, err := tree.Read(name); err != nil || file.Ignored || !bytes.Equal(own, text) {
			replaced[name] = append([]byte{}, text...)
		}
	}
	return replaced
}

// filterHeaders drops the findings in headers that the project's filter leaves
// out. Without a filter, all the repository's headers count.
func (c *configs) filterHeaders(sourcePath string, findings []diffgate.Finding) []diffgate.Finding {
	pattern := c.filter
	for _, name := range c.chain(sourcePath) {
		var config struct {
			Filter  string `yaml:"HeaderFilterRegex"`
			Inherit bool   `yaml:"InheritParentConfig"`
		}
		// clang-tidy has accepted the file; what only it can read sets no filter.
		_ = yaml.Unmarshal(c.texts[name], &config)
		if pattern = cmp.Or(pattern, config.Filter); !config.Inherit {
			break
		}
	}
	filter, err := regexp.Compile(pattern)
	if err != nil {
		return findings
	}
	return slices.DeleteFunc(findings, func(f diffgate.Finding) bool {
		inSource := f.Path == sourcePath || slices.ContainsFunc(f.Trace, func(step diffgate.Step) bool { return step.Path == sourcePath })
		return !inSource && !filter.MatchString(f.Path) && !filter.MatchString(c.root+"/"+f.Path)
	})
}
