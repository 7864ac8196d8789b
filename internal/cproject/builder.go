package cproject

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/compdb"
	"github.com/diffgate/diffgate/internal/cache"
)

// A builder lists the sources of a side.
type builder struct {
	*Side
	included   map[string]bool // by some source
	otherSides []bool          // for each command: only the other side has its file

	unaffected map[string]*Source // the other side's, by path
	flagSets   map[string]*flagSet
	searches   map[string]*search
	knownLeads map[leadKey][]lead
	byBase     map[string][]string
	systems    map[*search]*systemHeaders
	digests    []byte // of the source under way

	compilerErr error // why the first compiler that does not answer does not
}

func newSide(ctx context.Context, project *Project, pass *diffgate.Pass, db *database, extra []string, like *Side) (*Side, error) {
	if db == nil {
		db = &database{}
	}
	side := &Side{project: project, pass: pass, db: db, extra: extra, aliases: map[string]string{}}
	side.files = &files{tree: pass.Tree, db: db, scans: &project.scans, known: map[string]*file{}, seen: map[*file]bool{}}
	b := &builder{
		Side: side, included: map[string]bool{}, flagSets: map[string]*flagSet{},
		searches: map[string]*search{}, knownLeads: map[leadKey][]lead{}, systems: map[*search]*systemHeaders{},
	}
	b.drawOn(like)
	b.addListed(ctx)
	b.addUnlisted(ctx)
	b.addHeaders(ctx)
	if err := side.files.err; err != nil {
		return nil, fmt.Errorf("cannot read the C sources: %w", err)
	}
	slices.SortFunc(side.Sources, func(a, b *Source) int { return strings.Compare(a.ID, b.ID) })
	b.markRemovedHeaders()
	b.notice()
	return side, nil
}

// addListed adds the database's sources that this side has.
func (b *builder) addListed(ctx context.Context) {
	repeats := map[string]int{}
	b.otherSides = make([]bool, len(b.db.Commands))
	for i, command := range b.db.Commands {
		file := b.files.find(command.Path)
		if file == nil {
			b.otherSides[i] = isChanged(b.pass, command.Path)
			continue
		}
		source := b.reuse(command)
		if source == nil {
			source = b.source(ctx, file, command)
		}
		if repeats[command.Path]++; repeats[command.Path] > 1 {
			source.ID += "#" + strconv.Itoa(repeats[command.Path])
		}
		isOwn := file.path != "" && !file.ignored
		if isOwn && b.pass.Tree.HoldsUnits(file.path) || !isOwn && b.holdsOwnCode(source) {
			b.Sources = append(b.Sources, source)
			b.cover(source)
		} else {
			b.Foreign = append(b.Foreign, source)
			b.addUnified(ctx, source, command)
		}
	}
}

// addUnlisted adds the sources that are not in the database and that no other
// source includes.
func (b *builder) addUnlisted(ctx context.Context) {
	b.Sources = append(b.Sources, b.outermost(ctx, IsSource, func(file *file) bool {
		return compdb.Language(file.name) == "c++"
	})...)
}

func (b *builder) addHeaders(ctx context.Context) {
	onlyCXX := len(b.Sources) > 0 && !slices.ContainsFunc(b.Sources, func(s *Source) bool { return !s.CXX })
	b.Headers = b.outermost(ctx, func(name string) bool { return isHeader(name) || isCUDA(name) }, func(file *file) bool {
		return onlyCXX || isCUDA(file.name) || isCXXHeader(file.name) || file.scan.LooksCXX
	})
}

// outermost guesses commands for the files of a kind that nothing covers yet,
// and returns those that none of the others includes.
func (b *builder) outermost(ctx context.Context, isKind func(string) bool, isCXX func(*file) bool) []*Source {
	var candidates []*Source
	for _, entry := range b.pass.Tree.Files() {
		name := entry.Path
		if !isKind(name) || entry.Link || b.included[name] || b.HasDatabase() && !isChanged(b.pass, name) {
			continue
		}
		if !b.pass.Tree.HoldsUnits(name) || b.isBuildOutput(name) {
			continue
		}
		if file := b.files.find(name); file != nil {
			if same := b.unaffected[name]; same != nil && !b.HasDatabase() && IsSource(name) {
				candidates = append(candidates, same)
				continue
			}
			source := b.source(ctx, file, b.guess(file, isCXX(file)))
			source.Guessed = b.HasDatabase()
			source.Key = cache.NewKey("guessed").Add(source.Key, strconv.FormatBool(source.Guessed)).String()
			candidates = append(candidates, source)
		}
	}
	// An includer's closure is at least as large as that of what it includes.
	slices.SortStableFunc(candidates, func(a, b *Source) int { return b.closure.certain - a.closure.certain })
	return slices.DeleteFunc(candidates, func(source *Source) bool {
		// Without a database, a source that a test includes is also compiled alone.
		if b.included[source.Path] && (b.HasDatabase() || !IsSource(source.Path)) {
			return true
		}
		b.cover(source)
		return false
	})
}

func (b *builder) cover(source *Source) {
	for _, file := range source.closure.files[:source.closure.certain] {
		b.included[file.path] = true
	}
	for _, origin := range b.origins(source.closure.files[0]) {
		b.included[origin] = true
	}
}

func (b *builder) isBuildOutput(name string) bool {
	return b.db.pinned != "" && strings.HasPrefix(name, b.db.pinned) || strings.Contains("/"+name, "/CMakeFiles/")
}

func (b *builder) source(ctx context.Context, file *file, command compdb.Command) *Source {
	flags := slices.Concat(command.Flags, b.extra)
	set := b.flagSet(flags)
	source := &Source{
		ID: command.Path, Path: command.Path, CXX: command.CXX, Compiler: command.Compiler, Flags: flags,
		closure: set.search.closure(file, set),
	}
	b.digests = b.digests[:0]
	source.Files = make([]string, 0, len(source.closure.files))
	for _, member := range source.closure.files {
		b.digests = append(b.digests, member.digest...)
		if member.path != "" {
			source.Files = append(source.Files, member.path)
		}
		if member.path != "" && !member.ignored {
			// Headers are mostly declarations, which cost little.
			source.Cost += member.size / 8
		}
	}
	source.Cost += file.size
	origins := b.origins(file)
	source.Files = append(origins, source.Files...)
	source.command = cache.NewKey("command").
		Add(command.Path, filepath.Base(command.Compiler), strconv.FormatBool(command.CXX)).Add("flags", set.portable...).String()
	options := slices.DeleteFunc(slices.Clone(set.portable), func(word string) bool { return strings.HasPrefix(word, "-D") || strings.HasPrefix(word, "-U") })
	source.options = cache.NewKey("options").Add(command.Path, filepath.Base(command.Compiler), strconv.FormatBool(command.CXX)).Add("flags", options...).String()
	source.system = b.systemHeaders(ctx, source).digest(source.closure)
	source.Key = cache.NewKey("translation unit").Add(source.command, source.system, string(b.digests)).Add("origins", origins...).String()
	return source
}

// markRemovedHeaders marks the sources that include a header which the change
// removes. Without a database no compiler says so, and any other missing
// header may just be one that a build generates.
func (b *builder) markRemovedHeaders() {
	if b.HasDatabase() || b.pass.Tree != b.pass.Head {
		return
	}
	removed := map[string]string{}
	for _, name := range b.pass.Changed {
		becameTemplate := b.files.find(name+".in") != nil || b.files.find(name+".cmake") != nil
		if isIncludable(name) && b.files.find(name) == nil && !becameTemplate {
			removed[path.Base(name)] = name
		}
	}
	for _, source := range slices.Concat(b.Sources, b.Headers) {
		for _, name := range source.closure.missing {
			header := removed[path.Base(name)]
			if source.Removed == "" && strings.HasSuffix("/"+header, "/"+strings.TrimLeft(path.Clean(name), "./")) && header != "" {
				source.Removed = header
				source.Key = cache.NewKey("removed header").Add(source.Key, header).String()
			}
		}
	}
}
