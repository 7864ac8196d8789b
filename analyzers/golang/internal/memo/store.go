// Package memo remembers values, within a run and between runs.
package memo

import (
	"bytes"
	"encoding/gob"
)

// A Store keeps values between runs.
type Store interface {
	Load(key string) ([]byte, bool)
	Store(key string, value []byte)
}

// Load returns the value that Save stored under key.
func Load[T any](store Store, key string) (value T, ok bool) {
	if data, ok := store.Load(key); ok && gob.NewDecoder(bytes.NewReader(data)).Decode(&value) == nil {
		return value, true
	}
	var zero T
	return zero, false
}

// Save stores a value, as far as it can.
func Save(store Store, key string, value any) {
	var data bytes.Buffer
	if gob.NewEncoder(&data).Encode(value) == nil {
		store.Store(key, data.Bytes())
	}
}
