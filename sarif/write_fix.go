package sarif

import (
	"cmp"
	"slices"

	gosarif "github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/diffgate/diffgate/diffgate"
)

func fixesOf(result *diffgate.Result, f *diffgate.Finding) (fixes []*gosarif.Fix) {
	for _, fix := range f.Fixes {
		// A finding's column may be a little off. That of an edit may not.
		exact := !slices.ContainsFunc(fix.Edits, func(e diffgate.Edit) bool {
			return !canConvert(result, e.Path, e.Line, e.Column) || !canConvert(result, e.Path, e.EndLine, e.EndColumn)
		})
		if exact && len(fix.Edits) > 0 {
			fixes = append(fixes, &gosarif.Fix{
				Description:     messageOf(cmp.Or(fix.Message, "Repair the finding.")),
				ArtifactChanges: changesOf(result, fix.Edits),
			})
		}
	}
	return fixes
}

// canConvert reports whether the result holds the text before a column.
func canConvert(result *diffgate.Result, path string, line, column int) bool {
	if line < 1 || column <= 1 {
		return line >= 1 && column == 1
	}
	rows, at := result.Rows(diffgate.SideHead, path, line, 0)
	return rows != nil && column-1 <= len(rows[at].Text)
}

// changesOf gives each file one change, as SARIF demands.
func changesOf(result *diffgate.Result, edits []diffgate.Edit) (changes []*gosarif.ArtifactChange) {
	byPath := map[string]*gosarif.ArtifactChange{}
	for _, e := range edits {
		change := byPath[e.Path]
		if change == nil {
			change = &gosarif.ArtifactChange{ArtifactLocation: *artifactOf(e.Path)}
			byPath[e.Path], changes = change, append(changes, change)
		}
		change.Replacements = append(change.Replacements, &gosarif.Replacement{
			DeletedRegion: gosarif.Region{
				StartLine: &e.Line, StartColumn: new(utf16Column(result, e.Path, e.Line, e.Column)),
				EndLine: &e.EndLine, EndColumn: new(utf16Column(result, e.Path, e.EndLine, e.EndColumn)),
			},
			InsertedContent: &gosarif.ArtifactContent{Text: &e.Text},
		})
	}
	return changes
}
