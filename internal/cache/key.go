package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
)

// A Key hashes labelled inputs. No two lists of inputs give the same bytes.
type Key struct {
	hash hash.Hash
	buf  []byte
}

// NewKey starts a key for one kind of thing.
func NewKey(kind string) *Key {
	return (&Key{hash: sha256.New()}).Add(kind)
}

// Add adds an input.
func (k *Key) Add(label string, values ...string) *Key {
	k.buf = appendSized(binary.AppendUvarint(k.buf[:0], uint64(len(values))), label)
	for _, value := range values {
		k.buf = appendSized(k.buf, value)
	}
	k.hash.Write(k.buf)
	return k
}

// String returns the hash of the inputs so far.
func (k *Key) String() string { return hex.EncodeToString(k.hash.Sum(nil)[:20]) }

func appendSized(buf []byte, text string) []byte {
	return append(binary.AppendUvarint(buf, uint64(len(text))), text...)
}
