// Package clip shortens text to the limits that other systems set.
package clip

import "unicode/utf8"

const ellipsis = "…"

// To returns text in at most limit bytes. Text that had to be cut ends, after
// a whole character, in an ellipsis.
func To(limit int, text string) string {
	if len(text) <= limit {
		return text
	}
	end := max(limit-len(ellipsis), 0)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + ellipsis
}
