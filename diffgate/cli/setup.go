package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/builtin"
	"github.com/diffgate/diffgate/internal/config"
)

// A setup is the flags that choose the configuration and the analyzers, and
// what came of them.
type setup struct {
	configFile string
	configFrom choice
	settings   []string
	analyzers  []string
	variants   []string

	selection *builtin.Selection
}

func (s *setup) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&s.configFile, "config", "", "read the configuration from `FILE` (default: the head's .diffgate.yml)")
	flags.StringArrayVar(&s.settings, "set", nil, "override one setting, as `KEY=VALUE`, such as c.build=make")
	flags.StringSliceVar(&s.analyzers, "analyzers", nil, "run the analyzers `A,B` (default: by the repository's files and configuration)")
	flags.StringSliceVar(&s.variants, "variant", nil, "run only the variant `NAME`; with none configured, label the run")
	s.configFrom.register(command, "config-from", "the side whose .diffgate.yml holds (default: head)", "head", "base")
}

// configure reads the configuration and fills in the options that follow from it.
func (a *app) configure(s *setup, base, head *diffgate.Tree, options *diffgate.Options) (err error) {
	tree := head
	if s.configFrom.value == "base" {
		tree = base
	}
	name, data, err := s.readConfig(tree)
	if err != nil {
		return err
	}
	settings, err := builtin.Schema().Parse(name, data, s.settings)
	if err != nil {
		return err
	}
	options.Policy, options.Timeout, options.CacheLimit = settings.Policy(), settings.TimeLimit(), int64(settings.CacheSize)
	options.ProofTime = cmp.Or(options.ProofTime, time.Duration(settings.ProofTime))
	request := builtin.Request{Config: settings, Analyzers: s.analyzers, Variants: s.variants, Own: a.Analyzers, Passes: a.Passes}
	if s.selection, err = builtin.Choose(request, head); err != nil {
		return err
	}
	options.Analyzers = s.selection.Analyzers
	options.Notices = slices.Concat(options.Notices, builtin.MisspeltRules(context.Background(), request), s.unreadConfigs(head))
	if abs, err := filepath.Abs(name); err == nil && s.configFile != "" {
		if rel, ok := head.Rel(abs); ok {
			options.ConfigFiles = append(options.ConfigFiles, rel)
		}
	}
	return nil
}

// unreadConfigs returns a notice for each configuration between the current
// folder and the root, which its author will expect to hold.
func (s *setup) unreadConfigs(head *diffgate.Tree) (notices []string) {
	if s.configFile != "" {
		return nil
	}
	for dir := currentFolder(head); dir != "."; dir = path.Dir(dir) {
		for _, name := range config.FileNames {
			if file, ok := head.Lookup(path.Join(dir, name)); ok {
				notices = append(notices, file.Path+" was not read, since only the root's is: move its settings there, or name it with --config")
			}
		}
	}
	return notices
}

func (s *setup) readConfig(tree *diffgate.Tree) (name string, data []byte, err error) {
	if s.configFile != "" {
		file, err := os.Open(s.configFile)
		if err == nil {
			defer file.Close()
			data, err = io.ReadAll(io.LimitReader(file, config.MaxSize+1))
		}
		if err != nil {
			return "", nil, fmt.Errorf("cannot read the configuration that --config names: %w", err)
		}
		return s.configFile, data, nil
	}
	for _, candidate := range config.FileNames {
		text, err := tree.Read(candidate)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return "", nil, err
		case name != "":
			return "", nil, fmt.Errorf("both %s and %s exist: keep one", name, candidate)
		default:
			name, data = candidate, text
		}
	}
	return name, data, nil
}
