package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
)

// A Key hashes labelled inputs. No two lists of inputs give the same bytes.
type Key struct {
	buf []byte // hashed once at the end, since most keys are short and a run makes thousands
}

// NewKey starts a key for one kind of thing.
func NewKey(kind string) *Key {
	return (&Key{buf: make([]byte, 0, 256)}).Add(kind)
}

// Add adds an input.
func (k *Key) Add(label string, values ...string) *Key {
	k.buf = appendSized(binary.AppendUvarint(k.buf, uint64(len(values))), label)
	for _, value := range values {
		k.buf = appendSized(k.buf, value)
	}
	return k
}

// String returns the hash of the inputs so far.
func (k *Key) String() string {
	sum := sha256.Sum256(k.buf)
	return hex.EncodeToString(sum[:20])
}

func appendSized(buf []byte, text string) []byte {
	return append(binary.AppendUvarint(buf, uint64(len(text))), text...)
}
