package codechecker

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/diffgate/diffgate/internal/c/compdb"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/text/decode"
	"github.com/diffgate/diffgate/internal/tool"
)

// A repository is where settings are read: the head, for both sides.
type repository struct {
	root  string
	files []string
	read  func(name string) ([]byte, error)
}

// settings are the project's CodeChecker options, taken apart. CodeChecker is
// not handed the configuration file itself, since the base would then follow
// its own copies of the files that it names.
type settings struct {
	repository
	key       string
	ctu       bool
	analyzers []string
	analyze   []string          // arguments to pass on
	parse     []string          // the same for "CodeChecker parse"
	copies    map[string]string // the files that arguments name, by their place under copyDir

	skipUnits    skipList
	skipFindings skipList // what "parse" leaves out on top
	statuses     []string // the review statuses that count
	hasTimeout   bool
	readsTidy    bool // clang-tidy takes its checks from .clang-tidy files
	readFiles    map[string]bool
	clangFlags   []string // the preprocessor's, among those that clang's analyzer is given
}

// copyDir stands, in arguments and copies, for the folder that holds the copies.
const copyDir = "\x00"

func (s *settings) skips(name string) bool {
	return s.skipUnits.skips(s.root, name) || s.skipFindings.skips(s.root, name)
}

func readSettings(options Options, repo repository) (*settings, error) {
	s := &settings{
		repository: repo,
		ctu:        options.CTU,
		analyzers:  []string{clangSA, clangTidy, cppcheck},
		statuses:   []string{"confirmed", "unreviewed"},
		copies:     map[string]string{},
		readFiles:  map[string]bool{},
	}
	var config configFile
	if options.Config != "" {
		_, text, err := s.readText(options.Config)
		if err == nil {
			config, err = parseConfig(text)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot use %s as CodeChecker's configuration: %w", options.Config, err)
		}
	}
	for _, flag := range splitFlags(append(config.analyzeArgs(), options.Args...)) {
		if err := s.addAnalyzeFlag(flag); err != nil {
			return nil, fmt.Errorf("CodeChecker's option %s: %w", flag.name, err)
		}
	}
	for _, flag := range splitFlags(expandAll(config.Parse)) {
		if err := s.addParseFlag(flag); err != nil {
			return nil, fmt.Errorf("CodeChecker's option %s: %w", flag.name, err)
		}
	}
	if s.ctu && !slices.Contains(s.analyzers, clangSA) {
		return nil, errors.New("CodeChecker's CTU needs clangsa; add it to --analyzers, or switch ctu off")
	}

	key := cache.NewKey("codechecker settings").Add("ctu", fmt.Sprint(s.ctu)).Add("analyzers", s.analyzers...).
		Add("analyze", s.analyze...).Add("parse", s.parse...).Add("statuses", s.statuses...)
	for _, name := range slices.Sorted(maps.Keys(s.copies)) {
		key.Add("file", name, s.copies[name])
	}
	for _, name := range s.files {
		if s.readsTidy && path.Base(name) == tidyConfig {
			data, _ := s.read(name) // clang-tidy says so if it cannot read it
			key.Add(name, string(data))
		}
	}
	s.key = key.String()
	return s, nil
}

type configFile struct {
	Analyze  []string `yaml:"analyze"`
	Analyzer []string `yaml:"analyzer"` // the older name
	Parse    []string `yaml:"parse"`
}

func parseConfig(text string) (configFile, error) {
	var config configFile
	// YAML would refuse the tabs that JSON may be indented with.
	if json.Unmarshal([]byte(text), &config) == nil {
		return config, nil
	}
	if err := yaml.Unmarshal([]byte(text), &config); err != nil {
		return config, fmt.Errorf(`%w; "analyze" and "parse" must be lists of arguments`, err)
	}
	return config, nil
}

func (c *configFile) analyzeArgs() []string {
	if len(c.Analyze) > 0 {
		return expandAll(c.Analyze)
	}
	return expandAll(c.Analyzer)
}

var variable = regexp.MustCompile(`\$\w+|\$\{[^}]*\}`)

// expandAll fills in environment variables and, like CodeChecker, leaves
// unknown ones as they are.
func expandAll(args []string) []string {
	expanded := make([]string, len(args))
	for i, arg := range args {
		expanded[i] = variable.ReplaceAllStringFunc(arg, func(use string) string {
			for _, pair := range tool.Environ() {
				if value, ok := strings.CutPrefix(pair, strings.Trim(use, "${}")+"="); ok {
					return value
				}
			}
			return use
		})
	}
	return expanded
}

// A flag is an option with its values, however they were spelled.
type flag struct {
	name   string
	values []string
}

func splitFlags(args []string) []flag {
	var flags []flag
	for _, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case !strings.HasPrefix(arg, "-") && len(flags) > 0:
			flags[len(flags)-1].values = append(flags[len(flags)-1].values, arg)
		case len(arg) > 2 && arg[0] == '-' && arg[1] != '-':
			flags = append(flags, flag{arg[:2], []string{strings.TrimPrefix(arg[2:], "=")}})
		case joined:
			flags = append(flags, flag{name, []string{value}})
		default:
			flags = append(flags, flag{name: arg})
		}
	}
	return flags
}

func (f flag) words() []string {
	if len(f.values) == 1 && strings.HasPrefix(f.name, "--") {
		return []string{f.name + "=" + f.values[0]}
	}
	return append([]string{f.name}, f.values...)
}

func (f flag) value() string { return strings.Join(f.values, " ") }

func (s *settings) addAnalyzeFlag(f flag) (err error) {
	switch f.name {
	case "-j", "--jobs", "-o", "--output", "-c", "--clean", "-q", "--quiet", "-n", "--name", "--verbose",
		"--compile-uniqueing", "--generate-reproducer", "--capture-analysis-output", "--drop-reports-from-skipped-files":
		return nil // how and where it runs is the gate's business
	case "--ctu", "--ctu-all":
		s.ctu = true
		return nil
	case "--analyzers":
		s.analyzers = f.values
		return nil
	case "-i", "--ignore", "--skip":
		s.skipUnits, err = s.readSkipList(f.value())
		return err
	case "--file":
		return errors.New("diffgate chooses the files; remove it, and leave files out with a skip file")
	case "--config":
		return errors.New("name the file as c.codechecker.config instead")
	case "--stats", "--stats-collect", "--stats-use":
		return errors.New("statistics make every finding depend on the whole project; remove it")
	case "--ctu-collect", "--ctu-analyze", "--makefile", "--dump-compiler-info-file":
		return errors.New("it runs only part of an analysis; remove it")
	case "--timeout":
		s.hasTimeout = true
	case "--saargs", "--tidyargs", "--cppcheckargs", "--tidy-config", "--review-status-config", "--compiler-info-file":
		var copied string
		copied, err = s.copyFile(f.value())
		if f.values = []string{copied}; f.name == "--saargs" {
			s.addClangFlags(copied)
		}
	case "--analyzer-config":
		for i := 0; i < len(f.values) && err == nil; i++ {
			f.values[i], err = s.analyzerConfig(f.values[i])
		}
	}
	s.analyze = append(s.analyze, f.words()...)
	return err
}

func (s *settings) analyzerConfig(setting string) (string, error) {
	name, value, _ := strings.Cut(setting, "=")
	switch analyzer, key, _ := strings.Cut(name, ":"); key {
	case "cc-verbatim-args-file":
		copied, err := s.copyFile(value)
		if analyzer == clangSA {
			s.addClangFlags(copied)
		}
		return name + "=" + copied, err
	case "addons", "libraries", "platform":
		return name + "=" + s.copyIfFile(value), nil
	case "take-config-from-directory":
		s.readsTidy = value == "true"
	}
	return setting, nil
}

func (s *settings) addClangFlags(copied string) {
	for flag := range compdb.Flags(compdb.Split(s.copies[copied])) {
		if flag.Name == "-D" || flag.Name == "-U" || flag.IsSearchDir() || flag.IsForcedInclude() {
			s.clangFlags = append(s.clangFlags, flag.Words()...)
		}
	}
}

func (s *settings) addParseFlag(f flag) (err error) {
	switch f.name {
	case "-i", "--ignore", "--skip":
		s.skipFindings, err = s.readSkipList(f.value())
	case "--review-status":
		s.statuses = f.values
	case "--suppress":
		var copied string
		copied, err = s.copyFile(f.value())
		s.parse = append(s.parse, "--suppress="+copied)
	}
	return err // the others only shape what "parse" prints
}

// readText reads a file of the repository, and returns its path from the root.
func (s *settings) readText(name string) (rel, text string, err error) {
	rel = name
	if filepath.IsAbs(name) {
		rel, _ = filepath.Rel(s.root, name)
	}
	if !filepath.IsLocal(rel) {
		return "", "", fmt.Errorf("%s is not a file of the repository; keep it there, so that a change to it is seen", cmp.Or(name, `""`))
	}
	rel = path.Clean(filepath.ToSlash(rel))
	s.readFiles[rel] = true
	data, err := s.read(rel)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s does not exist; paths start at the repository's root", rel)
	}
	return rel, decode.Text(data), err
}
