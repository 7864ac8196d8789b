// Package cache is a folder of values by key that may be moved between
// machines and shared by concurrent runs. An HTTP cache may stand behind it.
//
// An entry is a file named by the hash of its key, written under another name
// and renamed. It starts with a checksum of key and value, so that a damaged
// or misplaced entry is a miss, as is any failure to read or write.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"
)

// entriesFolder keeps the entries apart from whatever else the folder holds,
// so that trimming and clearing touch nothing of the user's.
const entriesFolder = "entries"

// An entry's time records its last use, to this precision.
const touchInterval = time.Hour

// A Cache is safe for concurrent use. A nil Cache keeps nothing.
type Cache struct {
	dir     string
	salt    string
	shared  *shared // may be nil
	written atomic.Int64
	failure atomic.Pointer[error]
}

// Open returns the cache in dir, as seen by the running binary: what another
// build of diffgate stored there is not found.
func Open(dir string) *Cache {
	return &Cache{dir: filepath.Join(dir, entriesFolder), salt: BinaryID()}
}

// Load returns the value stored under key.
func (c *Cache) Load(key string) ([]byte, bool) {
	if c == nil {
		return nil, false
	}
	value, ok := c.loadLocal(key)
	if c.shared == nil {
		return value, ok
	}
	if !ok {
		if value, ok = c.shared.load(key, false); !ok {
			return nil, false
		}
		c.storeLocal(key, value)
	}
	c.shared.use(key, false)
	return value, true
}

func (c *Cache) has(key string) bool {
	_, err := os.Stat(c.path(key))
	return err == nil
}

func (c *Cache) loadLocal(key string) ([]byte, bool) {
	path := c.path(key)
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	data, err := os.ReadFile(path)
	if err != nil || len(data) < crc32.Size || !bytes.Equal(data[:crc32.Size], checksum(key, data[crc32.Size:])) {
		return nil, false
	}
	if now := time.Now(); now.Sub(info.ModTime()) > touchInterval {
		_ = os.Chtimes(path, now, now) // a read-only cache still answers
	}
	return data[crc32.Size:], true
}

// Store stores value under key, if it can.
func (c *Cache) Store(key string, value []byte) {
	if c == nil {
		return
	}
	c.storeLocal(key, value)
	if c.shared != nil {
		c.shared.use(key, true)
	}
}

func (c *Cache) storeLocal(key string, value []byte) {
	if err := c.write(c.path(key), io.MultiReader(bytes.NewReader(checksum(key, value)), bytes.NewReader(value))); err != nil {
		c.failure.CompareAndSwap(nil, &err)
		return
	}
	c.written.Add(onDisk(int64(len(value))))
}

// WriteError returns the first reason why Store could not store a value.
func (c *Cache) WriteError() error {
	if c == nil || c.failure.Load() == nil {
		return nil
	}
	return *c.failure.Load()
}

func (c *Cache) write(path string, contents io.Reader) error {
	file, err := os.CreateTemp(filepath.Dir(path), "*.tmp")
	if os.IsNotExist(err) {
		if err = c.makeFolder(filepath.Dir(path)); err == nil {
			file, err = os.CreateTemp(filepath.Dir(path), "*.tmp")
		}
	}
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_ = file.Chmod(0o644) // a container's job may save it as another user
	_, err = io.Copy(file, contents)
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func (c *Cache) makeFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	// Some CI systems only keep folders that lie inside the checkout.
	ignore := filepath.Join(c.dir, ".gitignore")
	if _, err := os.Stat(ignore); err == nil {
		return nil
	}
	return os.WriteFile(ignore, []byte("*\n"), 0o644)
}

func (c *Cache) path(key string) string {
	sum := sha256.Sum256([]byte(c.salt + key))
	name := hex.EncodeToString(sum[:20])
	return filepath.Join(c.dir, name[:1], name)
}

func checksum(key string, value []byte) []byte {
	sum := crc32.Update(crc32.ChecksumIEEE([]byte(key)), crc32.IEEETable, value)
	return binary.BigEndian.AppendUint32(nil, sum)
}
