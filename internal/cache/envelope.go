package cache

import (
	"bytes"
	"compress/flate"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"slices"
	"sync"
)

// MaxEntry is the size of the largest value that a shared cache is given.
const MaxEntry = 64 << 20

// A name is what a shared cache knows of a key: a SHA-256 hash, in hexadecimal.
type name string

func nameOf(salt, key string) name {
	sum := sha256.Sum256([]byte(salt + key))
	return name(hex.EncodeToString(sum[:]))
}

// stdoutRaw is the tag of that field in the protocol buffer of Bazel's
// ActionResult. Some stores take nothing else under ac/, and add fields of
// their own after it.
const stdoutRaw = 5<<3 | 2

var errDamaged = errors.New("holds damaged entries, which were left out")

// A compressor takes a megabyte to make, and most entries are tiny.
var compressors = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.BestSpeed) // a valid level
	return w
}}

// seal returns an entry as it is sent: a hash of its name and value, then the
// value compressed.
func seal(n name, value []byte) []byte {
	payload := bytes.NewBuffer(digest(n, value))
	compressor := compressors.Get().(*flate.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(payload)
	_, _ = compressor.Write(value) // to memory
	_ = compressor.Close()
	return slices.Concat(binary.AppendUvarint([]byte{stdoutRaw}, uint64(payload.Len())), payload.Bytes())
}

// unseal refuses an entry that is cut short, altered or another name's.
func unseal(n name, sealed []byte) ([]byte, error) {
	rest, ok := bytes.CutPrefix(sealed, []byte{stdoutRaw})
	size, width := binary.Uvarint(rest)
	if !ok || width <= 0 || size < sha256.Size || size > uint64(len(rest)-width) {
		return nil, errDamaged
	}
	payload := rest[width:][:size]
	value, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(payload[sha256.Size:])), MaxEntry))
	if err != nil || !bytes.Equal(payload[:sha256.Size], digest(n, value)) {
		return nil, errDamaged
	}
	return value, nil
}

func digest(n name, value []byte) []byte {
	hash := sha256.New()
	hash.Write([]byte(n))
	hash.Write(value)
	return hash.Sum(nil)
}
