package linters

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/tools/go/analysis"
)

// golangci-lint's own is under the GPL, so this is written from its manual.

type nolintlintSettings struct {
	AllowUnused, RequireExplanation, RequireSpecific bool
	AllowNoExplanation                               []string
}

// MaybeUnused starts the Category of a diagnostic that stands only if its
// comment silences nothing. The rest is the linter that the comment names, if any.
const MaybeUnused = "unused:"

var nolintlintLinter = &Linter{
	Name: "nolintlint", Summary: "report //nolint comments that are unused, malformed or unexplained",
	URL: "https://golangci-lint.run/docs/linters/configuration/#nolintlint", Unanimous: true,
	build: configured(nolintlintSettings{}, func(s nolintlintSettings, _ *Env) (*analysis.Analyzer, error) {
		return eachFile("nolintlint", func(p *pass, f *File) error {
			for _, group := range f.Syntax.Comments {
				for _, comment := range group.List {
					s.check(p, f, comment)
				}
			}
			return nil
		}), nil
	}),
}

func (s *nolintlintSettings) check(p *pass, f *File, comment *ast.Comment) {
	text := comment.Text
	start := len(text) - len(strings.TrimLeft(text[len("//"):], " \t"))
	rest, ok := strings.CutPrefix(text[start:], "nolint")
	if !ok || !strings.HasPrefix(text, "//") || rest != "" && rest[0] != '-' && isNameByte(rune(rest[0])) {
		return
	}
	report := func(category, complaint string, fixes []analysis.SuggestedFix) {
		p.Report(analysis.Diagnostic{
			Pos: comment.Pos(), End: comment.End(), Category: category, SuggestedFixes: fixes,
			Message: "directive `" + text + "` " + complaint,
		})
	}
	if start > len("//") {
		report("", "should be written without leading space as `//"+text[start:]+"`",
			replacement("Remove the space", comment.Pos(), comment.Pos()+token.Pos(start), "//"))
	}
	keyword := "//" + strings.Repeat(" ", min(start-len("//"), 1)) + "nolint"
	list, explanation, _ := strings.Cut(rest, "//")
	names, ok := parseLinterList(list)
	if !ok {
		report("", "should match `"+keyword+"[:<comma-separated-linters>] [// <explanation>]`", nil)
		return
	}
	if s.RequireSpecific && len(names) == 0 {
		report("", "should mention specific linter such as `"+keyword+":my-linter`", nil)
	}
	if !s.AllowUnused {
		var removal []analysis.SuggestedFix
		if len(names) <= 1 {
			removal = commentRemoval(f, comment)
		}
		if len(names) == 0 {
			report(MaybeUnused, "is unused", removal)
		}
		for _, name := range names {
			report(MaybeUnused+name, fmt.Sprintf("is unused for linter %q", name), removal)
		}
	}
	excused := len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(s.AllowNoExplanation, name) })
	if s.RequireExplanation && !excused && strings.TrimSpace(explanation) == "" {
		report("", "should provide explanation such as `"+strings.TrimSpace(text[:start]+"nolint"+list)+" // this is why`", nil)
	}
}

func isNameByte(r rune) bool {
	return r == '_' || r == '-' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

// parseLinterList reads ":a, b", or nothing. It gives no names for "all".
func parseLinterList(list string) (names []string, ok bool) {
	if list, ok = strings.CutPrefix(list, ":"); !ok {
		return nil, strings.TrimSpace(list) == ""
	}
	for name := range strings.SplitSeq(list, ",") {
		if name = strings.TrimSpace(name); name == "" || strings.TrimFunc(name, isNameByte) != "" {
			return nil, false
		}
		names = append(names, name)
	}
	if names[0] == "all" {
		return nil, true
	}
	return names, true
}

// commentRemoval also removes the space before the comment, and its line if nothing else is there.
func commentRemoval(f *File, comment *ast.Comment) []analysis.SuggestedFix {
	at := f.PositionFor(comment.Pos(), false)
	line := f.LineText(at.Line)
	code := strings.TrimRight(line[:at.Column-1], " \t")
	end := f.At(at.Line, len(line)+1)
	if code == "" {
		end = f.At(at.Line+1, 1)
	}
	return replacement("Remove the comment", f.At(at.Line, len(code)+1), end, "")
}
