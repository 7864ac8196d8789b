package cache

import (
	"crypto/rand"
	"io"
	"os"
	"strconv"
	"sync"
)

// BinaryID identifies the running program. The linker puts a hash of the
// whole binary, its build id, in the first 32 KiB, so the rest need not be read.
var BinaryID = sync.OnceValue(func() string {
	path, err := os.Executable()
	if err != nil {
		return rand.Text()
	}
	file, err := os.Open(path)
	if err != nil {
		return rand.Text()
	}
	defer file.Close()
	info, statErr := file.Stat()
	start, err := io.ReadAll(io.LimitReader(file, 64<<10))
	if err != nil || statErr != nil {
		return rand.Text()
	}
	return NewKey("binary").Add("start", string(start)).Add("size", strconv.FormatInt(info.Size(), 10)).String()
})
