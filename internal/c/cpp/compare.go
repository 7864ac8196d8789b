package cpp

import (
	"slices"
	"strings"
)

// EditedBranches lists the branches whose own code no branch of old has. That
// finds those from which a change only deletes.
func (f *File) EditedBranches(old *File) (edited []int) {
	known := old.branchTexts()
	slices.Sort(known)
	for branch, text := range f.branchTexts() {
		if _, found := slices.BinarySearch(known, text); !found && text != "" {
			edited = append(edited, branch)
		}
	}
	return edited
}

func (f *File) branchTexts() []string {
	parts := make([][]string, len(f.Branches))
	for i, branch := range f.branchOf {
		if branch != Top {
			parts[branch] = append(parts[branch], strings.Fields(f.code[i])...)
		}
	}
	texts := make([]string, len(parts))
	for i := range parts {
		texts[i] = strings.Join(parts[i], "")
	}
	return texts
}

// HasCodeOf reports whether two files differ only in directives, comments and blanks.
func (f *File) HasCodeOf(other *File) bool { return slices.Equal(f.words(), other.words()) }

func (f *File) words() (words []string) {
	code := slices.Clone(f.code)
	for _, d := range f.Directives {
		clear(code[d.Line-1 : d.EndLine])
	}
	for _, line := range code {
		words = slices.AppendSeq(words, tokens(line))
	}
	return words
}
