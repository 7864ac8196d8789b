package codechecker

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/tool"
)

// Both sides are analysed with the head's settings, so each file that an
// option names is copied from the head, and the option names the copy.

// fileFlag matches the options of clang-tidy and cppcheck that name more settings.
var fileFlag = regexp.MustCompile(`(-(?:config-file|suppressions-list|suppress-xml|library|addon|platform)=)([^\s"']+)`)

// copyFile returns the name of the copy.
func (s *settings) copyFile(name string) (string, error) {
	rel, text, err := s.readText(name)
	if err != nil {
		return "", err
	}
	copied := copyDir + "/" + rel
	if _, done := s.copies[copied]; !done {
		s.copies[copied] = "" // a file may name itself
		s.copies[copied] = fileFlag.ReplaceAllStringFunc(text, func(option string) string {
			parts := fileFlag.FindStringSubmatch(option)
			return parts[1] + s.copyIfFile(parts[2])
		})
	}
	return copied, nil
}

// copyIfFile takes a value that may also be a built-in name, such as "posix".
func (s *settings) copyIfFile(value string) string {
	if copied, err := s.copyFile(value); err == nil {
		return copied
	}
	return value
}

const tidyConfig = ".clang-tidy"

func (s *settings) copyTidyConfigs() error {
	for _, name := range s.files {
		if s.readsTidy && path.Base(name) == tidyConfig {
			if _, err := s.copyFile(name); err != nil {
				return err
			}
			s.tidyConfigs = append(s.tidyConfigs, name)
		}
	}
	return nil
}

// writeCopies writes the copies into dir, for a tree laid out at treeDir, and
// returns the arguments of "analyze" and "parse".
func (s *settings) writeCopies(dir string, tree *diffgate.Tree, treeDir string) (analyze, parse []string, err error) {
	files := map[string]string{}
	for name, text := range s.copies {
		files[name] = strings.ReplaceAll(text, copyDir, tool.Quote(dir))
	}
	analyze, parse = slices.Clone(s.analyze), slices.Clone(s.parse)
	if s.readsTidy {
		const overlay, inherit, ownArgs = copyDir + "/.overlay.json", copyDir + "/.inherit", copyDir + "/.tidy-args"
		argsFile := s.tidyArgs
		if argsFile == "" {
			argsFile, analyze = ownArgs, append(analyze, "--tidyargs="+ownArgs)
		}
		files[argsFile] += " " + tool.Quote("--vfsoverlay="+strings.ReplaceAll(overlay, copyDir, dir))
		files[inherit] = "InheritParentConfig: true\n"
		files[overlay] = s.tidyOverlay(tree, treeDir, dir, strings.ReplaceAll(inherit, copyDir, dir))
	}
	for name, text := range files {
		name = strings.ReplaceAll(name, copyDir, dir)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return nil, nil, err
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			return nil, nil, err
		}
	}
	for _, args := range [][]string{analyze, parse} {
		for i := range args {
			args[i] = strings.ReplaceAll(args[i], copyDir, dir)
		}
	}
	return analyze, parse, nil
}

// tidyOverlay returns a virtual file system in which clang-tidy finds the
// head's .clang-tidy files in the tree, and the tree's other ones say nothing.
func (s *settings) tidyOverlay(tree *diffgate.Tree, treeDir, copies, inherit string) string {
	type entry struct {
		Type     string `json:"type"`
		Name     string `json:"name"`
		Contents string `json:"external-contents"`
	}
	roots := []entry{}
	for _, name := range s.tidyConfigs {
		roots = append(roots, entry{"file", filepath.Join(treeDir, name), filepath.Join(copies, name)})
	}
	for _, file := range tree.Files() {
		if path.Base(file.Path) == tidyConfig && !slices.Contains(s.tidyConfigs, file.Path) {
			roots = append(roots, entry{"file", filepath.Join(treeDir, file.Path), inherit})
		}
	}
	list, _ := json.Marshal(roots) // strings always encode
	return `{"version": 0, "roots": ` + string(list) + "}"
}
