package rules

import (
	"fmt"
	"go/ast"
	"go/printer"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/astutil"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
)

// wordings returns the texts against which a .golangci.yml matches a diagnostic.
// There are two where the pass has been reworded since golangci-lint 2.12, as a
// pattern may have been written for either.
func (r *Rule) wordings(pkg *driver.Package, d *analysis.Diagnostic) []string {
	switch {
	case r.Name == "errcheck" && d.Category == "":
		return []string{"Error return value is not checked"}
	case r.Name == "errcheck":
		return []string{"Error return value of `" + d.Category + "` is not checked"}
	case r.linter() != "govet" && r.linter() != "staticcheck":
		return []string{d.Message}
	}
	prefix := r.Name + ": "
	switch r.Name {
	case "SA1019":
		return []string{prefix + d.Message, prefix + formerDeprecation(pkg, d)}
	case "fieldalignment":
		return []string{prefix + d.Message, prefix + formerAlignment(d.Message)}
	}
	return []string{prefix + d.Message}
}

// formerDeprecation names the deprecated thing as the source spells it, not by its full path.
func formerDeprecation(pkg *driver.Package, d *analysis.Diagnostic) string {
	_, rest, _ := strings.Cut(d.Message, " ")
	for _, file := range pkg.Files {
		if d.Pos < file.FileStart || d.Pos > file.FileEnd {
			continue
		}
		enclosing, _ := astutil.PathEnclosingInterval(file, d.Pos, d.End)
		for _, node := range enclosing {
			switch node := node.(type) {
			case *ast.SelectorExpr, *ast.BasicLit: // a name or an import
				var spelled strings.Builder
				if node.End() == d.End && printer.Fprint(&spelled, pkg.Fset, node) == nil {
					return spelled.String() + " " + rest
				}
			}
		}
	}
	return d.Message
}

var alignmentNumbers = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` has (size )?(\d+) .*optimal \w+ is (\d+)`) })

func formerAlignment(message string) string {
	switch match := alignmentNumbers().FindStringSubmatch(message); {
	case match == nil:
		return message
	case match[1] != "":
		return fmt.Sprintf("struct of size %s could be %s", match[2], match[3])
	default:
		return fmt.Sprintf("struct with %s pointer bytes could be %s", match[2], match[3])
	}
}
