package clangtidy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/cpp"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/text/decode"
	"github.com/diffgate/diffgate/internal/text/sets"
	"github.com/diffgate/diffgate/internal/tool"
)

const configName = ".clang-tidy"

const (
	// defaultChecks find defects. The rest of the analyzer gives advice, such as
	// on dead stores and memcpy_s, or is often wrong.
	defaultChecks = "-*,clang-analyzer-core.*,clang-analyzer-unix.*,clang-analyzer-cplusplus.*,clang-analyzer-valist.*," +
		"clang-analyzer-apiModeling.*,clang-analyzer-security.VAList,-clang-analyzer-unix.BlockInCriticalSection,-clang-analyzer-unix.Errno"

	// unconfiguredChecks are clang-tidy's own default, less the demand for
	// functions that few C libraries have.
	unconfiguredChecks = "clang-diagnostic-*,clang-analyzer-*,-clang-analyzer-security.insecureAPI.DeprecatedOrUnsafeBufferHandling"
)

func (a *analyzer) isConfig(name string) bool {
	return path.Base(name) == configName || slices.ContainsFunc(a.values("config-file"), func(value string) bool { return path.Clean(value) == name })
}

// A config is how clang-tidy is set up for one source.
type config struct {
	key     string
	chain   []string // the files that could configure it, the closest first
	ignored []string // those of them that git ignores
	text    string   // to pass in their place

	extraArgs []string
	detail    cpp.Detail

	root             string
	headers, exclude string // patterns
}

// configs finds the files that configure clang-tidy in a tree.
type configs struct {
	*analyzer
	tree     *diffgate.Tree
	explicit []string            // the one that --config-file names
	chains   map[string][]string // by folder
	texts    map[string][]byte
}

func (a *analyzer) readConfigs(tree *diffgate.Tree) (*configs, error) {
	c := &configs{analyzer: a, tree: tree, chains: map[string][]string{}, texts: map[string][]byte{}}
	for _, name := range a.values("config-file") {
		if c.explicit = []string{path.Clean(name)}; !c.read(path.Clean(name)) {
			return nil, fmt.Errorf("c.clang-tidy.args names %q, which the head does not have; write --config-file=PATH, from the repository's root", name)
		}
	}
	return c, nil
}

func (c *configs) read(name string) bool {
	data, err := c.tree.Read(name)
	c.texts[name] = data
	return err == nil
}

// chain lists the files that could configure a folder, the closest first.
func (c *configs) chain(dir string) []string {
	chain, known := c.chains[dir]
	if known || c.isDefault {
		return chain
	}
	if name := path.Join(dir, configName); c.read(name) {
		chain = []string{name}
	}
	if dir != "." {
		chain = append(chain, c.chain(path.Dir(dir))...)
	}
	c.chains[dir] = chain
	return chain
}

// settings are the keys of a .clang-tidy that diffgate needs.
type settings struct {
	Checks          yaml.Node `yaml:"Checks"` // a string or a list
	Headers         string    `yaml:"HeaderFilterRegex"`
	Exclude         string    `yaml:"ExcludeHeaderFilterRegex"`
	ExtraArgs       []string  `yaml:"ExtraArgs"`
	ExtraArgsBefore []string  `yaml:"ExtraArgsBefore"`
	Inherit         bool      `yaml:"InheritParentConfig"`
}

func (c *configs) of(source *cproject.Source) *config {
	result := &config{
		chain: slices.Concat(c.explicit, c.chain(path.Dir(source.Path))), root: filepath.ToSlash(c.tree.Root()),
		headers: strings.Join(c.values("header-filter"), "|"), exclude: strings.Join(c.values("exclude-header-filter"), "|"),
	}
	texts := c.values("config")
	switch {
	case c.isDefault:
		result.text = "{Checks: '" + defaultChecks + "'}"
	case len(texts)+len(result.chain) == 0:
		// Else it would take a file above the repository, which the base cannot see.
		result.text = "{Checks: '" + unconfiguredChecks + "'}"
	case len(texts)+len(c.explicit) == 0 && !utf8.Valid(c.texts[result.chain[0]]):
		result.text = decode.Text(c.texts[result.chain[0]])
	}
	for _, name := range result.chain {
		texts = append(texts, decode.Text(c.texts[name]))
		if file, _ := c.tree.Lookup(name); file.Ignored {
			result.ignored = append(result.ignored, name)
		}
	}
	result.apply(texts, c.values("checks"), source)

	// Some checks read the configuration of each header.
	used := slices.Clone(result.chain)
	for _, name := range source.Files {
		used = append(used, c.chain(path.Dir(name))...)
	}
	key := cache.NewKey("clang-tidy").Add("args", c.options.Args...).Add(result.text)
	for _, name := range sets.Sorted(used) {
		key.Add(name, string(c.texts[name]))
	}
	result.key = key.String()
	return result
}

// apply takes in the texts of configurations, the closest first, and further lists of checks.
func (c *config) apply(texts, checks []string, source *cproject.Source) {
	for _, text := range texts {
		var s settings
		// clang-tidy says so if it cannot read the file; what only it can read sets nothing.
		_ = yaml.Unmarshal([]byte(text), &s)
		c.headers, c.exclude = cmp.Or(c.headers, s.Headers), cmp.Or(c.exclude, s.Exclude)
		c.extraArgs = slices.Concat(s.ExtraArgsBefore, s.ExtraArgs, c.extraArgs)
		checks = append(checks, s.Checks.Value)
		for _, item := range s.Checks.Content {
			checks = append(checks, item.Value)
		}
		if !s.Inherit {
			break
		}
	}
	// Any check of clang-tidy's own may read macros, comments or layout.
	for _, check := range strings.FieldsFunc(strings.Join(checks, ","), func(r rune) bool { return r == ',' || r <= ' ' }) {
		if check[0] != '-' && !strings.HasPrefix(check, "clang-analyzer-") && !strings.HasPrefix(check, "clang-diagnostic-") {
			c.detail = cpp.Text
		}
	}
	c.detail = max(c.detail, cproject.DetailOf(slices.Concat(source.Flags, c.extraArgs)))
}

// filterHeaders drops the findings in headers that the project's filters leave
// out. Without a filter, all the repository's headers count.
func (c *config) filterHeaders(sourcePath string, findings []diffgate.Finding) []diffgate.Finding {
	matcher := func(pattern string) func(string) bool {
		// To clang-tidy a pattern that is not POSIX's, as with a lookahead, matches nothing.
		filter, err := regexp.Compile(pattern)
		return func(name string) bool {
			return err == nil && !strings.Contains(pattern, "(?") && (filter.MatchString(name) || filter.MatchString(c.root+"/"+name))
		}
	}
	isWanted, isExcluded := matcher(c.headers), matcher(c.exclude)
	return slices.DeleteFunc(findings, func(f diffgate.Finding) bool {
		inSource := f.Path == sourcePath || slices.ContainsFunc(f.Trace, func(step diffgate.Step) bool { return step.Path == sourcePath })
		return !inSource && (!isWanted(f.Path) || c.exclude != "" && isExcluded(f.Path))
	})
}

// Verify returns an error if the installed clang-tidy cannot read one of a
// tree's own .clang-tidy files.
func Verify(ctx context.Context, tree *diffgate.Tree) error {
	program, err := cproject.FindTool("clang-tidy")
	for _, file := range tree.Files() {
		if err != nil || path.Base(file.Path) != configName || !tree.HoldsUnits(file.Path) {
			continue
		}
		var out tool.Output
		out, err = tool.Command{Args: []string{program, "--dump-config", "--config-file=" + file.Path}, Dir: tree.Root(), Timeout: time.Minute}.Run(ctx)
		if first, _, _ := strings.Cut(string(out.Stderr), "\n"); err == nil && out.ExitCode != 0 {
			err = errors.New(first)
		}
	}
	return err
}
