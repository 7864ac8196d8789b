package codechecker

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/tool"
)

// Each file that an option names is copied, in the one encoding that
// CodeChecker reads, and the option names the copy.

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

// writeCopies writes the copies into dir, and returns the arguments of
// "analyze" and "parse".
func (s *settings) writeCopies(dir string) (analyze, parse []string, err error) {
	for name, text := range s.copies {
		name = strings.ReplaceAll(name, copyDir, dir)
		text = strings.ReplaceAll(text, copyDir, tool.Quote(dir))
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			return nil, nil, cproject.NoSpace(err)
		}
	}
	analyze, parse = slices.Clone(s.analyze), slices.Clone(s.parse)
	for _, args := range [][]string{analyze, parse} {
		for i := range args {
			args[i] = strings.ReplaceAll(args[i], copyDir, dir)
		}
	}
	return analyze, parse, nil
}
