package cproject

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/c/compdb"
	"github.com/diffgate/diffgate/internal/c/directive"
)

// guess returns a command for a file that no database lists: that of its
// closest neighbour, if it has one, with the include folders that it lacks.
func (b *builder) guess(source *file, cxx bool) compdb.Command {
	command := compdb.Command{Path: source.name, CXX: cxx, Compiler: "cc"}
	if cxx {
		command.Compiler = "c++"
	}
	if neighbour := b.neighbour(source.name, cxx); neighbour != nil {
		for flag := range compdb.Flags(neighbour.Flags) {
			if neighbour.CXX == cxx || flag.IsSearchDir() || flag.Name == "-D" {
				command.Flags = append(command.Flags, flag.Words()...)
			}
		}
		if neighbour.CXX == cxx {
			command.Compiler = neighbour.Compiler
		}
	}
	for _, dir := range b.guessDirs(source, b.flagSet(slices.Concat(command.Flags, b.extra)).search) {
		command.Flags = append(command.Flags, "-I"+compdb.Operand(dir))
	}
	return command
}

// neighbour returns the listed command that is most likely to suit a file.
func (b *builder) neighbour(name string, cxx bool) *compdb.Command {
	var best *compdb.Command
	var bestScore [4]int
	for i := range b.db.Commands {
		command := &b.db.Commands[i]
		// A listed file that only the other side has may be this one, renamed.
		renamed := b.otherSides[i]
		score := [4]int{
			count(command.CXX == cxx),
			count(renamed && path.Base(command.Path) == path.Base(name)),
			closeness(command.Path, name),
			count(renamed),
		}
		if best == nil || slices.Compare(score[:], bestScore[:]) > 0 {
			best, bestScore = command, score
		}
	}
	return best
}

func count(is bool) int {
	if is {
		return 1
	}
	return 0
}

// closeness grows with the folders that two files share, and shrinks with
// those of the first that the second is not in.
func closeness(name, to string) int {
	shared := 0
	for {
		dir, rest, ok := strings.Cut(name, "/")
		if !ok || !strings.HasPrefix(to, dir+"/") {
			return shared*256 - strings.Count(name, "/")
		}
		name, to, shared = rest, to[len(dir)+1:], shared+1
	}
}

// guessDirs returns the folders in which the headers lie that a source needs
// and the search does not find.
func (b *builder) guessDirs(source *file, search *search) []string {
	var dirs []string
	c := search.start(source)
	for i := 0; i < len(c.files); i++ {
		from := c.files[i]
		c.add(search.from(from).to...)
		for _, lead := range b.leads(from, search) {
			dir := slices.MinFunc(lead.dirs, func(x, y string) int {
				return cmp.Or(
					count(slices.Contains(dirs, y))-count(slices.Contains(dirs, x)),
					closeness(y+"/", source.name)>>8-closeness(x+"/", source.name)>>8,
					count(path.Base(y) == "include")-count(path.Base(x) == "include"),
					len(x)-len(y))
			})
			if !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
			c.add(b.files.in(dir, lead.name, false))
		}
	}
	return dirs
}

// A lead is an include that a search does not resolve, with the folders that would.
type lead struct {
	name string
	dirs []string
}

type leadKey struct {
	from   *file
	search *search
}

func (b *builder) leads(from *file, search *search) []lead {
	leads, known := b.knownLeads[leadKey{from, search}]
	if known {
		return leads
	}
	for _, include := range from.scan.Includes {
		found := search.resolve(from, include)
		// A compiler does not look beside the includer for <name>.
		onlyBeside := !include.Quoted && len(found) == 1 && found[0] == b.files.in(dirOf(from.name), include.Name, false)
		if len(found) > 0 && !onlyBeside || isStandard(include) {
			continue
		}
		var dirs []string
		for _, name := range b.named(path.Base(include.Name)) {
			if dir, ok := strings.CutSuffix("/"+name, "/"+path.Clean(include.Name)); ok {
				dirs = append(dirs, cmp.Or(strings.TrimPrefix(dir, "/"), "."))
			}
		}
		if len(dirs) > 0 {
			leads = append(leads, lead{include.Name, dirs})
		}
	}
	b.knownLeads[leadKey{from, search}] = leads
	return leads
}

// named lists the files with a base name, also those that git ignores by name.
func (b *builder) named(base string) []string {
	if b.byBase == nil {
		b.byBase = map[string][]string{}
		add := func(name string) { b.byBase[path.Base(name)] = append(b.byBase[path.Base(name)], name) }
		for _, file := range b.pass.Tree.Files() {
			add(file.Path)
		}
		for _, name := range b.pass.Tree.Ignored() {
			if isIncludable(name) {
				add(name)
			}
		}
	}
	return b.byBase[base]
}

const standardHeaders = " assert ctype dirent endian errno fcntl float getopt inttypes limits locale malloc math memory" +
	" netdb poll pthread sched semaphore setjmp signal stdarg stdatomic stdbool stddef stdint stdio stdlib string" +
	" strings syslog threads time unistd wchar windows "

// isStandard reports whether an include names the system's header. A file of
// that name in the repository is most often a stand-in for another platform.
func isStandard(include directive.Include) bool {
	stem, hasExtension := strings.CutSuffix(include.Name, ".h")
	if !hasExtension {
		return !include.Quoted && !strings.ContainsAny(include.Name, "./")
	}
	return !include.Quoted && (strings.HasPrefix(stem, "sys/") || strings.Contains(standardHeaders, " "+stem+" "))
}
