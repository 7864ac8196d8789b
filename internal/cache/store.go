package cache

import (
	"bytes"
	"encoding/gob"
)

// A Store keeps bytes by key between runs: a folder, a server, or one behind
// the other. It may forget anything, and is safe for concurrent use.
type Store interface {
	Load(key string) (value []byte, ok bool)
	Store(key string, value []byte)
}

// A Table is the values of one type in a store. Declare one for each kind of
// value, with a name that no other table has:
//
//	const scans = cache.Table[Scan]("C directives")
//
// Values are kept as gob, which unlike JSON keeps a path of any bytes, so only
// exported fields survive.
type Table[T any] string

// Load returns the value stored under key. One that does not decode is a miss.
func (t Table[T]) Load(store Store, key string) (value T, ok bool) {
	data, ok := store.Load(t.qualify(key))
	if !ok {
		return value, false
	}
	// Text needs no codec, and gob's set-up would cost more than the read.
	switch into := any(&value).(type) {
	case *string:
		*into = string(data)
	case *[]byte:
		*into = data
	default:
		if len(data) > 0 && gob.NewDecoder(bytes.NewReader(data)).Decode(into) != nil {
			return *new(T), false
		}
	}
	return value, true
}

// Store keeps a value, as far as the store allows.
func (t Table[T]) Store(store Store, key string, value T) {
	switch value := any(value).(type) {
	case string:
		store.Store(t.qualify(key), []byte(value))
	case []byte:
		store.Store(t.qualify(key), value)
	default:
		var data bytes.Buffer
		if gob.NewEncoder(&data).Encode(value) == nil {
			store.Store(t.qualify(key), data.Bytes())
		}
	}
}

// StoreZero keeps the zero value as an empty entry, which loads fastest.
func (t Table[T]) StoreZero(store Store, key string) { store.Store(t.qualify(key), nil) }

// Memo returns the value under key, computing and storing it if there is none.
// An error is not stored.
func (t Table[T]) Memo(store Store, key string, compute func() (T, error)) (T, error) {
	if value, ok := t.Load(store, key); ok {
		return value, nil
	}
	value, err := compute()
	if err == nil {
		t.Store(store, key, value)
	}
	return value, err
}

// Prefetch is [Cache.Prefetch] for keys of the table.
func (t Table[T]) Prefetch(c *Cache, keys []string) {
	qualified := make([]string, len(keys))
	for i, key := range keys {
		qualified[i] = t.qualify(key)
	}
	c.Prefetch(qualified)
}

func (t Table[T]) qualify(key string) string { return string(t) + "\x00" + key }
