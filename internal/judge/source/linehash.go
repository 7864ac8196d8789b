package source

import (
	"strconv"
	"strings"
	"unicode/utf16"
)

// LineHashes returns, for each line from the first, the primaryLocationLineHash
// by which GitHub code scanning tracks an alert: a hash of the next 100 UTF-16
// units that are not blanks, and a count of that hash in the file.
func LineHashes(data []byte) []string {
	const window, multiplier, endMark = 100, 37, 0xFFFF
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", " ", "", "\t", "").Replace(string(data))
	units := append(utf16.Encode([]rune(text)), endMark)
	var hashes []string
	seen := map[uint64]int{}
	for start := range units {
		if start > 0 && units[start-1] != '\n' {
			continue
		}
		var hash uint64
		for i := start; i < start+window; i++ {
			hash *= multiplier
			if i < len(units) {
				hash += uint64(units[i])
			}
		}
		seen[hash]++
		hashes = append(hashes, strconv.FormatUint(hash, 16)+":"+strconv.Itoa(seen[hash]))
	}
	return hashes
}
