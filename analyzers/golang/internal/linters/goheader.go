package linters

import (
	"fmt"
	"go/ast"
	"go/token"
	"path"
	"regexp"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/analyzers/golang/internal/golangci"
	"github.com/diffgate/diffgate/internal/text/decode"
)

// The upstream module is under the GPL, so this is written from its manual.

type goheaderSettings struct {
	Template, TemplatePath string
	Values                 struct{ Const, Regexp map[string]string }
}

var goheaderLinter = &Linter{
	Name: "goheader", Summary: "report files whose opening comment does not match a template",
	URL:   "https://golangci-lint.run/docs/linters/configuration/#goheader",
	build: configured(goheaderSettings{}, newGoheader),
}

func newGoheader(s goheaderSettings, env *Env) (*analysis.Analyzer, error) {
	if s.Template == "" && s.TemplatePath != "" {
		name, rooted := strings.CutPrefix(path.Clean(env.expand(s.TemplatePath)), env.absolute(".")+"/")
		if !rooted {
			name = path.Join(env.ModuleDir, name)
		}
		text, err := env.Read(name)
		if err != nil {
			return nil, fmt.Errorf("template-path: %w", err)
		}
		s.Template = decode.Text(text)
	}
	expression, err := s.expression(strings.TrimSpace(s.Template), regexp.QuoteMeta, 0)
	if err != nil {
		return nil, err
	}
	header, err := regexp.Compile("^" + expression + "$")
	return eachFile("goheader", func(p *pass, f *File) error {
		switch text, at := openingComment(f); {
		case s.Template == "":
		case text == "":
			p.Reportf(at, "Missed header for check")
		case !header.MatchString(text):
			p.Reportf(at, "the header does not match the template")
		}
		return nil
	}), err
}

// expression turns a template or a value into a regular expression. Any year
// will do, since a result must not depend on the day.
func (s *goheaderSettings) expression(text string, literal func(string) string, depth int) (string, error) {
	before, rest, found := strings.Cut(text, "{{")
	name, after, closed := strings.Cut(rest, "}}")
	if !found || !closed {
		return literal(text), nil
	}
	name = strings.Trim(name, " .")
	value, isConst, ok := s.value(name)
	if !ok || depth > 20 {
		return "", fmt.Errorf("the value %s is unknown or refers to itself", name)
	}
	quote := regexp.QuoteMeta
	if !isConst {
		quote = strings.Clone
	}
	value, err := s.expression(value, quote, depth+1)
	if err != nil {
		return "", err
	}
	after, err = s.expression(after, literal, depth)
	return literal(before) + "(?:" + value + ")" + after, err
}

func (s *goheaderSettings) value(name string) (value string, isConst, ok bool) {
	const year, years = `\d{4}`, `\d{4}(-\d{4})?`
	builtIn := map[string]string{"year": year, "mod-year": year, "year-range": years, "mod-year-range": years}
	for i, values := range []map[string]string{s.Values.Const, s.Values.Regexp, builtIn} {
		for key, value := range values {
			if golangci.SameKey(key, name) {
				return value, i == 0, true
			}
		}
	}
	return "", false, false
}

// openingComment returns the first comment above the package clause that is more than directives.
func openingComment(f *File) (text string, at token.Pos) {
	for _, group := range f.Syntax.Comments {
		if strings.HasPrefix(group.List[0].Text, "/*") {
			group = &ast.CommentGroup{List: group.List[:1]}
		}
		if text := strings.TrimSpace(group.Text()); group.Pos() < f.Syntax.Package && text != "" && !strings.HasPrefix(text, "+build") {
			return text, group.Pos()
		}
	}
	return "", f.At(1, 1)
}
