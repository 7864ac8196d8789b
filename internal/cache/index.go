package cache

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"maps"
	"slices"
	"time"
)

// The shared cache's own entries.
const (
	indexKey = "\x00index"
	probeKey = "\x00probe"
)

// The limits of an index, which every run that misses its folder downloads.
const (
	mostListings  = 100_000
	largestInline = 4 << 10
	mostInline    = 4 << 20 // bytes in all
)

// An index lists the recent entries of a shared cache.
type index map[name]listing

type listing struct {
	Name   name  // set only in the stored form
	Sent   int64 // in seconds since 1970
	Inline bool  // Value is the entry
	Value  []byte
}

func newListing(value []byte, sent time.Time) listing {
	if len(value) > largestInline {
		return listing{Sent: sent.Unix()}
	}
	return listing{Sent: sent.Unix(), Inline: true, Value: value}
}

// includes reports whether x is no older than other in any of other's entries.
func (x index) includes(other index) bool {
	for n, l := range other {
		if x[n].Sent < l.Sent {
			return len(x) == mostListings
		}
	}
	return true
}

// encode keeps the newest and, among equals, the smallest within the limits.
func (x index) encode() []byte {
	names := slices.SortedFunc(maps.Keys(x), func(a, b name) int {
		return cmp.Or(cmp.Compare(x[b].Sent, x[a].Sent), len(x[a].Value)-len(x[b].Value))
	})
	listings, inline := make([]listing, min(len(names), mostListings)), 0
	for i := range listings {
		l := x[names[i]]
		if inline += len(l.Value); inline > mostInline && len(l.Value) > 0 {
			l.Inline, l.Value = false, nil
		}
		l.Name = names[i]
		listings[i] = l
	}
	var data bytes.Buffer
	_ = gob.NewEncoder(&data).Encode(listings) // plain data, written to memory
	return data.Bytes()
}

func decodeIndex(data []byte) index {
	var listings []listing
	if gob.NewDecoder(bytes.NewReader(data)).Decode(&listings) != nil {
		return index{}
	}
	x := make(index, len(listings))
	for _, l := range listings {
		x[l.Name] = l
	}
	return x
}
