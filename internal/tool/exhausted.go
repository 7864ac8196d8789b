package tool

import (
	"slices"
	"strings"
)

// RanOut reports whether a program's message says that the machine ran out of
// disk, memory or files. Its exit status does not tell that from an error in
// its input, but the C library words these alike for every program.
func RanOut(message string) bool {
	message = strings.ToLower(message)
	signs := []string{"no space left", "quota exceeded", "cannot allocate memory", "out of memory", "too many open files"}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(message, sign) })
}
