package compdb

import (
	"bytes"
	"encoding/binary"
)

// ParseHeaderMap reads one of Xcode's .hmap files: the path for each name that
// an include may spell. A file that is not one has no entries.
func ParseHeaderMap(data []byte) map[string]string {
	// A header of six words is followed by buckets of three offsets into a table
	// of strings: the name, and the two halves of its path.
	const headerSize, bucketSize = 24, 12
	if len(data) < headerSize || string(data[:4]) != "pamh" {
		return nil
	}
	word := func(at uint64) uint64 { return uint64(binary.LittleEndian.Uint32(data[at:])) }
	text := func(at uint64) string {
		text, _, _ := bytes.Cut(data[min(word(8)+word(at), uint64(len(data))):], []byte{0})
		return string(text)
	}
	paths := map[string]string{}
	end := min(headerSize+word(16)*bucketSize, uint64(len(data)))
	for at := uint64(headerSize); at+bucketSize <= end; at += bucketSize {
		if word(at) != 0 {
			paths[text(at)] = text(at+4) + text(at+8)
		}
	}
	return paths
}
