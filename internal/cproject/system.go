package cproject

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/diffgate/diffgate/internal/c/compdb"
	"github.com/diffgate/diffgate/internal/cache"
)

// systemHeaders stands for the installed headers that one compiler finds, so
// that a key changes when a library is upgraded. They are the same on both
// sides, and are kept out of the closures, which they would make ten times
// as large.
type systemHeaders struct {
	search  *search
	digests map[string]string // of all that an include leads to, by its name
	ofFiles map[*file]string
}

// systemHeaders returns those of a command, or nil if its compiler does not answer.
func (b *builder) systemHeaders(ctx context.Context, source *Source) *systemHeaders {
	if !b.HasDatabase() {
		return nil
	}
	compiler, err := b.Compiler(ctx, source)
	if err != nil {
		b.compilerErr = cmp.Or(b.compilerErr, err)
		return nil
	}
	var dirs []string
	for flag := range compdb.Flags(source.Flags) {
		if flag.IsSearchDir() && isSystemDir(flag.Value) {
			dirs = append(dirs, flag.Value)
		}
	}
	search := b.search(append(dirs, compiler.SystemDirs...))
	if b.systems[search] == nil {
		b.systems[search] = &systemHeaders{search: search, digests: map[string]string{}, ofFiles: map[*file]string{}}
	}
	return b.systems[search]
}

// digest covers the system's headers that the files of a closure could include.
func (h *systemHeaders) digest(c *closure) string {
	if h == nil {
		return ""
	}
	var digests []string
	for _, file := range c.files {
		if _, known := h.ofFiles[file]; !known {
			var names strings.Builder
			for _, include := range file.scan.Includes {
				names.WriteString(h.of(include.Name))
			}
			h.ofFiles[file] = names.String()
		}
		digests = append(digests, h.ofFiles[file])
	}
	return cache.NewKey("system headers").Add("digests", digests...).String()
}

func (h *systemHeaders) of(name string) string {
	if digest, known := h.digests[name]; known {
		return digest
	}
	sum, seen := sha256.New(), map[*file]bool{}
	var visit func(*file)
	visit = func(f *file) {
		if f != nil && !seen[f] {
			seen[f] = true
			sum.Write(f.digest)
			for _, next := range h.search.from(f).to {
				visit(next)
			}
		}
	}
	for _, dir := range h.search.dirs {
		visit(h.search.files.in(dir, name, false))
	}
	h.digests[name] = string(sum.Sum(nil)[:12])
	return h.digests[name]
}

// installed stands for what a configure script could find on this machine.
func installed(ctx context.Context) string {
	key := cache.NewKey("installed")
	version, _ := ToolVersion(ctx, append(strings.Fields(os.Getenv("CC")), "cc")[0]) // a build that needs it says so
	key.Add("compiler", version)
	for _, pattern := range []string{"/usr/include/*", "/usr/local/include/*", "/opt/homebrew/include/*", "/usr/lib/*/pkgconfig/*"} {
		names, _ := filepath.Glob(pattern)
		for _, name := range names {
			if info, err := os.Stat(name); err == nil && !info.IsDir() {
				name += fmt.Sprint(" ", info.Size())
			}
			key.Add(name)
		}
	}
	return key.String()
}
