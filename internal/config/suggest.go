package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Unknown returns the error for a name that is not among the known ones.
func Unknown(what, name string, known []string) error {
	return fmt.Errorf("unknown %s %q: %s", what, name, suggest(name, known))
}

// IsNearMiss reports whether a name is one typing error from a known one.
// Names with numbers are not, since those of one tool all resemble each other.
func IsNearMiss(name string, known []string) bool {
	const shortestTelling = 6
	return len(name) >= shortestTelling && !strings.ContainsAny(name, "0123456789") &&
		slices.ContainsFunc(known, func(other string) bool { return levenshtein.ComputeDistance(name, other) <= 1+len(name)/12 })
}

// suggestKey also looks one level down, for a key that was not indented.
func suggestKey(name string, fields map[string]reflect.StructField) string {
	known := slices.Sorted(maps.Keys(fields))
	for _, section := range known {
		if _, ok := Fields(fields[section].Type)[name]; ok {
			return fmt.Sprintf("it belongs under %q", section)
		}
	}
	return suggest(name, known)
}

func suggest(name string, known []string) string {
	if len(known) == 0 {
		return "there are none"
	}
	short := strings.ToLower(name[:min(len(name), 100)])
	distance := func(other string) int { return levenshtein.ComputeDistance(short, strings.ToLower(other)) }
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	const fewEnoughToList = 16
	if distance(nearest) <= len(nearest)/3+1 || len(known) > fewEnoughToList {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return fmt.Sprintf("the nearest is %q, of %s", nearest, strings.Join(known, ", "))
}
