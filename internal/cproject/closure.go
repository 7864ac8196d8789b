package cproject

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/c/compdb"
	"github.com/diffgate/diffgate/internal/c/directive"
)

// A search resolves includes against one list of folders. A name leads to
// every file that it matches, not only the first: that covers #include_next and
// the differences between the tools' orders.
type search struct {
	files *files
	dirs  []string
	edges map[*file]edges

	generated []string // of generatedHeaders, once needed
}

// edges is what one file includes.
type edges struct {
	to      []*file
	missing []string // quoted names that match no file
}

func (s *search) resolve(from *file, include directive.Include) []*file {
	var found []*file
	outside := filepath.IsAbs(from.name)
	add := func(dir string) {
		if file := s.files.in(dir, include.Name, outside); file != nil {
			found = append(found, file)
		}
	}
	// cppcheck looks beside the includer for <name> too.
	add(dirOf(from.name))
	for _, dir := range s.dirs {
		add(dir)
	}
	return found
}

func dirOf(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Dir(name)
	}
	return path.Dir(name)
}

func (s *search) from(file *file) edges {
	result, known := s.edges[file]
	if known {
		return result
	}
	for _, include := range file.scan.Includes {
		found := s.resolve(file, include)
		result.to = append(result.to, found...)
		if len(found) == 0 && include.Quoted && !include.Probe {
			result.missing = append(result.missing, include.Name)
		}
	}
	s.edges[file] = result
	return result
}

// A closure is all that one compilation could read.
type closure struct {
	files   []*file // the source first, then the closest
	certain int     // those from here on are only what an opaque include might name
	missing []string
	dirs    []string // that were searched
	forced  []string // the files that flags include

	seen      map[*file]bool
	spellings map[string]int
}

// maxSpellings bounds the names under which one file is followed, since a
// symbolic link to a parent folder gives it endless ones.
const maxSpellings = 8

func (c *closure) add(files ...*file) {
	for _, file := range files {
		if file == nil || c.seen[file] {
			continue
		}
		c.seen[file] = true
		if file.path != "" && file.path != file.name {
			if c.spellings[file.path]++; c.spellings[file.path] > maxSpellings {
				continue
			}
		}
		c.files = append(c.files, file)
	}
}

// start begins a closure, which ends the one before.
func (s *search) start(source *file) *closure {
	clear(s.files.seen)
	c := &closure{dirs: s.dirs, seen: s.files.seen, spellings: map[string]int{}}
	c.add(source)
	return c
}

// closure follows the includes of a source that is compiled with flags.
func (s *search) closure(source *file, flags *flagSet) *closure {
	c := s.start(source)
	for _, name := range flags.forced {
		found := s.resolve(&file{name: "."}, directive.Include{Name: name, Quoted: true})
		if len(found) == 0 && filepath.IsAbs(name) && s.files.find(name) != nil {
			found = append(found, s.files.find(name))
		}
		if c.add(found...); len(found) > 0 {
			c.forced = append(c.forced, found[0].name)
		} else {
			c.missing = append(c.missing, name)
		}
	}
	followed, opaque := 0, false
	follow := func() {
		for followed < len(c.files) {
			for ; followed < len(c.files); followed++ {
				edges := s.from(c.files[followed])
				c.add(edges.to...)
				c.missing = append(c.missing, edges.missing...)
			}
			opaque = s.addComputed(c, flags.defines) || opaque
		}
	}
	follow()
	if c.certain = len(c.files); opaque {
		sources := flags.spellsSource || slices.ContainsFunc(c.files, func(f *file) bool { return f.scan.SpellsSource })
		for _, entry := range s.files.tree.Files() {
			if isIncludable(entry.Path) && (sources || !IsSource(entry.Path)) {
				c.add(s.files.find(entry.Path))
			}
		}
		if s.generated == nil {
			s.generated = s.files.generatedHeaders(s.dirs)
		}
		for _, name := range s.generated {
			c.add(s.files.find(name))
		}
		follow()
	}
	c.seen, c.spellings = nil, nil
	return c
}

// addComputed adds the headers that "#include MACRO" can name, and reports
// whether one of them could be any file.
func (s *search) addComputed(c *closure, commandLine []directive.Define) (opaque bool) {
	known := c.files
	for _, from := range known {
		// The macros of an installed library name its own headers.
		if filepath.IsAbs(from.name) {
			continue
		}
		opaque = opaque || from.scan.Opaque
		for _, macro := range from.scan.Computed {
			use := func(defines []directive.Define) {
				for _, define := range defines {
					if define.Macro == macro && define.Header.Name == "" {
						opaque = true
					} else if define.Macro == macro {
						c.add(s.resolve(from, define.Header)...)
					}
				}
			}
			use(commandLine)
			for _, file := range known {
				use(file.scan.Defines)
			}
		}
	}
	return opaque
}

// generatedHeaders lists the headers that are no files of the tree and that an
// opaque include is likely to name.
func (f *files) generatedHeaders(dirs []string) []string {
	names := slices.AppendSeq([]string{}, maps.Keys(f.db.Generated))
	names = append(names, f.tree.Ignored()...)
	for _, dir := range dirs {
		if filepath.IsAbs(dir) {
			continue
		}
		onDisk, _ := filepath.Glob(filepath.Join(f.tree.Root(), dir, "*"))
		for _, name := range onDisk {
			names = append(names, path.Join(dir, filepath.Base(name)))
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return !isIncludable(name) || IsSource(name) })
}

// A flagSet is what a list of flags means for a closure and a key.
type flagSet struct {
	search   *search
	forced   []string
	defines  []directive.Define
	portable []string // the flags, without paths that depend on the machine

	spellsSource bool
}

func (b *builder) flagSet(words []string) *flagSet {
	key := strings.Join(words, "\x00")
	if set := b.flagSets[key]; set != nil {
		return set
	}
	set := &flagSet{}
	var dirs []string
	for flag := range compdb.Flags(words) {
		switch {
		case flag.IsSearchDir() && !isSystemDir(flag.Value):
			dirs = append(dirs, flag.Value)
		case flag.IsForcedInclude():
			set.forced = append(set.forced, flag.Value)
		case flag.Name == "-D":
			macro, value, _ := strings.Cut(flag.Value, "=")
			header, _ := directive.Header(value)
			set.spellsSource = set.spellsSource || directive.SpellsSource(value)
			set.defines = append(set.defines, directive.Define{Macro: macro, Header: header})
		}
		if (flag.IsSearchDir() || flag.IsForcedInclude()) && filepath.IsAbs(flag.Value) && !isSystemDir(flag.Value) {
			flag.Value = "outside" // the closure holds what is read there
		}
		set.portable = append(set.portable, flag.Words()...)
	}
	set.search = b.search(dirs)
	b.flagSets[key] = set
	return set
}

func (b *builder) search(dirs []string) *search {
	key := strings.Join(dirs, "\x00")
	if b.searches[key] == nil {
		b.searches[key] = &search{files: b.files, dirs: dirs, edges: map[*file]edges{}}
	}
	return b.searches[key]
}
