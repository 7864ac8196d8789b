package workflow

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
	"github.com/rhysd/actionlint"

	"github.com/diffgate/diffgate/analyzers/ci/internal/pipeline"
)

// actionlint's tables are as old as its release, and GitHub keeps adding labels,
// keys, scopes and properties. So a name that it merely does not know is a note.
// A name that is nearly one that it knows is a typo, and stays a warning.
//
// Its errors are only text, so this file reads their wording. The tests hold
// one of each kind, and fail if an upgrade rewords it.

// An unknownName is a kind of error about a name that is not in some table.
// The pattern's group "name" is the name, and "known" quotes the table.
type unknownName struct {
	rule, pattern string
}

var unknownNames = sync.OnceValue(func() map[string][]*regexp.Regexp {
	const name, known = `"(?P<name>[^"]*)"`, `(?P<known>.*)`
	byRule := map[string][]*regexp.Regexp{}
	for _, kind := range []unknownName{
		{ruleLabel, `^label ` + name + ` is unknown\. available labels are ` + known},
		{"permissions", `^unknown permission scope ` + name + known},
		{pipeline.RuleSyntax, `^unexpected key ` + name + ` for .*?\. expected one of ` + known},
		{pipeline.RuleSyntax, `^expected (?P<known>"[^"]*") key for .* but got ` + name},
		{"events", `^unknown Webhook event ` + name},
		{"events", `^invalid activity type ` + name + ` for .* available types are ` + known},
		{"action", `^input ` + name + ` is not defined in action "[^"]*@[^"]*"\. available inputs are ` + known},
		{ruleExpression, `^property ` + name + ` is not defined in object type ` + known},
		{ruleExpression, `^undefined (?:function|variable) ` + name + known},
	} {
		byRule[kind.rule] = append(byRule[kind.rule], regexp.MustCompile(kind.pattern))
	}
	return byRule
})

// mayBeValid matches the errors about limits and forms that GitHub has changed
// before, and those about what is odd but valid.
var mayBeValid = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:maximum number of inputs for |invalid runner name "node(?:2[5-9]|[3-9]\d)"|incorrect (?:icon name|color) |` +
		`(?:name|description) is required in |specifying action "\$/|reusable workflow call "\$/|anchor ".*" is defined but not used|constant expression "(?:true|false)" in condition)`)
})

const ruleLabel = "runner-label"

// isMerelyUnknown reports whether the workflow may be valid in spite of an
// error. Code is the source from the error's place on.
func isMerelyUnknown(e *actionlint.Error, code string, isRemoteStep func(id string) bool) bool {
	if mayBeValid().MatchString(e.Message) {
		return true
	}
	for _, pattern := range unknownNames()[e.Kind] {
		match := pattern.FindStringSubmatch(e.Message)
		if match == nil {
			continue
		}
		name, known := strings.ToLower(match[pattern.SubexpIndex("name")]), slices.Collect(maps.Keys(actionlint.AllWebhookTypes))
		if i := pattern.SubexpIndex("known"); i >= 0 {
			known = strings.FieldsFunc(strings.ToLower(match[i]), func(r rune) bool { return strings.ContainsRune(` ",;:{}`, r) })
		}
		switch {
		case e.Kind == ruleLabel:
			return isOtherMachine(name, known)
		case e.Kind == pipeline.RuleSyntax && slices.Contains(strings.Fields(structuralKeys), name):
			return false // it is known, and in the wrong place
		case e.Kind == pipeline.RuleSyntax:
			known = append(known, strings.Fields(structuralKeys)...)
		case e.Kind == ruleExpression && !isOutsideName(e.Message, name, strings.ToLower(code), isRemoteStep):
			return false
		}
		return !isNearAny(name, known)
	}
	return false
}

// structuralKeys are those that a slip in the indentation puts in a wrong place.
const structuralKeys = "on jobs steps run uses with needs runs-on if env shell working-directory strategy matrix include exclude " +
	"fail-fast max-parallel branches branches-ignore paths paths-ignore tags secrets name id outputs inputs permissions " +
	"concurrency continue-on-error timeout-minutes services container push pull_request workflow_dispatch schedule " +
	"background wait wait-all cancel parallel"

// isOutsideName reports whether a name in an expression is for GitHub or an
// action to define. Those of the matrix, inputs and jobs are in the workflow.
func isOutsideName(message, name, code string, isRemoteStep func(id string) bool) bool {
	end := strings.IndexFunc(code, func(r rune) bool { return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789_-.", r) })
	if end >= 0 {
		code = code[:end]
	}
	path := strings.Split(code, ".")
	switch {
	case strings.HasPrefix(message, "undefined function"):
		return true
	case strings.HasPrefix(message, "undefined variable"):
		return len(path) > 1 // by itself, it is a string that lacks its quotes
	case len(path) > 3 && path[0] == "steps" && path[2] == "outputs":
		return path[3] == name && isRemoteStep(path[1])
	}
	return slices.Contains([]string{"github", "job", "runner", "strategy"}, path[0]) && !strings.HasPrefix(code, "github.event.")
}

// isOtherMachine reports whether a runner label may be a newer image or a
// team's own machine, not a typo or an image that has been withdrawn.
func isOtherMachine(label string, known []string) bool {
	shape := func(label string) string {
		return strings.Map(func(r rune) rune {
			if r >= '0' && r <= '9' {
				return '0'
			}
			return r
		}, label)
	}
	versions := slices.DeleteFunc(slices.Clone(known), func(other string) bool { return shape(other) != shape(label) })
	if len(versions) > 0 {
		return label > slices.Min(versions) || strings.HasSuffix(label, "cores") || len(label) < len("macos-00")
	}
	// Teams name their machines by adding to GitHub's names, and in short words.
	known = slices.DeleteFunc(known, func(other string) bool {
		return len(other) < len("linux") || strings.HasPrefix(label, other+"-") || strings.HasSuffix(other, "cores")
	})
	for i := range known {
		known[i] = shape(known[i])
	}
	return !isNearAny(shape(label), known)
}

// isNearAny reports whether a name is one slip away from a known one, or two
// if it is long. A swap of two letters is one slip.
func isNearAny(name string, known []string) bool {
	const long = 10
	return slices.ContainsFunc(known, func(other string) bool {
		switch levenshtein.ComputeDistance(name, other) {
		case 0, 1:
			return len(other) > 2 || name == other
		case 2:
			isLonger := strings.HasPrefix(name, other) || strings.HasPrefix(other, name)
			return len(other) >= long && !isLonger || slices.Equal(sortedBytes(name), sortedBytes(other))
		}
		// As in timeoutMinutes, or in "timeout" alone.
		plain := strings.NewReplacer("-", "", "_", "")
		return plain.Replace(name) == plain.Replace(other) || other == name+"-minutes"
	})
}

func sortedBytes(word string) []byte { return slices.Sorted(slices.Values([]byte(word))) }
