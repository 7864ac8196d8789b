package cache

import (
	"crypto/rand"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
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

// releaseID identifies the program to a shared cache. Where its source is known
// exactly, a release's archive and what go install builds from it are one.
func releaseID() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		if id, ok := sourceID(info); ok {
			return id
		}
	}
	return BinaryID()
}

func sourceID(info *debug.BuildInfo) (id string, exact bool) {
	version := info.Main.Version
	if !strings.HasPrefix(version, "v") || strings.HasSuffix(version, "+dirty") {
		return "", false
	}
	key := NewKey("source").Add("program", info.Path, version, info.GoVersion)
	for _, module := range info.Deps {
		if module.Replace != nil || module.Sum == "" {
			return "", false
		}
		key.Add(module.Path, module.Sum)
	}
	for _, setting := range info.Settings {
		if slices.Contains([]string{"GOOS", "GOARCH", "GOEXPERIMENT", "-tags"}, setting.Key) {
			key.Add(setting.Key, setting.Value)
		}
	}
	return key.String(), true
}
