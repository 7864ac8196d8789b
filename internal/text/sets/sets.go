// Package sets treats sorted lists of names as sets.
package sets

import "slices"

// Sorted sorts names in place and drops the repeated ones.
func Sorted(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// Has reports whether a sorted list holds a name.
func Has(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}
