//go:build bench && unix

package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A project is a made-up repository that can grow in one way.
type project struct {
	what     string
	analyzer string
	size     int

	// files returns the repository at a size, after the nth small edit.
	files func(size, edit int) map[string]string
}

func scaleCommand(b *bench, flags *flag.FlagSet) func() error {
	size := flags.Int("size", 100, "packages or units in the smaller repository, at least 10")
	only := flags.String("only", "", "measure only the rows that hold this `text`, such as \"Go packages\"")
	return func() error {
		if *size < 10 {
			return errors.New("-size is at least 10")
		}
		fmt.Println("| The same edit, warm | Smaller | Ten times | Ratio | Of which listing the files |\n| --- | --- | --- | --- | --- |")
		for _, p := range []project{
			{"Go packages", "go", *size, func(n, edit int) map[string]string { return goProject(n, 2, edit) }},
			{"Go findings", "go", *size * 10, func(n, edit int) map[string]string { return goProject(*size, n / *size, edit) }},
			{"C units", "cppcheck", *size, cProject},
		} {
			if !strings.Contains(p.what, *only) {
				continue
			}
			small, smallListing, err := b.timeEdits(p, p.size)
			if err != nil {
				return err
			}
			large, largeListing, err := b.timeEdits(p, p.size*10)
			if err != nil {
				return err
			}
			fmt.Printf("| %d and %d %s | %.3f s | %.3f s | %.1f | %.3f and %.3f s |\n", p.size, p.size*10, p.what,
				small.wall.Seconds(), large.wall.Seconds(), float64(large.wall)/float64(small.wall),
				smallListing.wall.Seconds(), largeListing.wall.Seconds())
		}
		return nil
	}
}

// timeEdits returns the median cost of a check after an edit, and what git
// alone takes to list both sides.
func (b *bench) timeEdits(p project, size int) (check, listing cost, err error) {
	r := &replay{bench: b, repo: b.path(fmt.Sprint(p.what, " ", size))}
	base := p.files(size, 0)
	if err := errors.Join(
		write(r.repo, base, nil), r.git("init", "-q"), r.git("add", "."), r.git("commit", "-q", "-m", "Start"),
		os.WriteFile(b.path("diffgate.yml"), fmt.Appendf(nil, "analyzers: [%s]\n", p.analyzer), 0o600),
	); err != nil {
		return check, listing, err
	}
	var checks, listings []cost
	for edit := 1; edit <= b.repeat+1; edit++ {
		if err := errors.Join(write(r.repo, p.files(size, edit), base), r.git("add", ".")); err != nil {
			return check, listing, err
		}
		took, _, err := r.cachedGate("--base", "HEAD")
		if err != nil {
			return check, listing, err
		}
		listed, _, err := b.measure(command{dir: r.repo, args: []string{"sh", "-c", "git status -s && git ls-tree -rl HEAD && git ls-files -s"}})
		if err != nil {
			return check, listing, err
		}
		checks, listings = append(checks, took), append(listings, listed)
	}
	return median(checks[1:]), median(listings[1:]), nil // the first run warms the cache
}

// write writes the files that differ from old.
func write(dir string, files, old map[string]string) error {
	for name, text := range files {
		if text == old[name] {
			continue
		}
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			return err
		}
	}
	return nil
}

// goProject has chains of five packages. The edit is in the first of all.
func goProject(packages, findings, edit int) map[string]string {
	files := map[string]string{"go.mod": "module example.com/scale\n\ngo 1.24\n"}
	for i := range packages {
		head, value := fmt.Sprintf("package p%d\n\n", i), "n"
		imports := ""
		if i%5 > 0 {
			imports, value = fmt.Sprintf("import before \"example.com/scale/p%d\"\n\n", i-1), "before.Value(n)"
		}
		files[fmt.Sprintf("p%d/value.go", i)] = fmt.Sprintf("%s%sfunc Value(n int) int { return %s + %d }\n", head, imports, value, edit)
		edit = 0
		for part := range 2 {
			var text strings.Builder
			text.WriteString(head + "import \"fmt\"\n")
			for n := part; n < findings; n += 2 {
				fmt.Fprintf(&text, "\nfunc Label%d(name string) string { return fmt.Sprintf(\"%d: %%d\", name) }\n", n, n)
			}
			files[fmt.Sprintf("p%d/labels%d.go", i, part)] = text.String()
		}
	}
	return files
}

// cProject has a header for each five units. The edit is in the first header.
func cProject(units, edit int) map[string]string {
	files := map[string]string{}
	for i := range units {
		if i%5 == 0 {
			files[fmt.Sprintf("m%d/limit.h", i/5)] = fmt.Sprintf("#define LIMIT %d\n", 8+edit)
			edit = 0
		}
		files[fmt.Sprintf("m%d/u%d.c", i/5, i)] = fmt.Sprintf(
			"#include \"limit.h\"\n\nint last%d(void)\n{\n\tint items[LIMIT] = {0};\n\treturn items[LIMIT];\n}\n", i)
	}
	return files
}
