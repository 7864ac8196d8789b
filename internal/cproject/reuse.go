package cproject

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/c/compdb"
)

// drawOn lets the base take over the head's sources that the change does not
// reach. That is sound only if every name leads to the same place on both
// sides: the commands are the same, and the change adds, removes and relinks nothing.
func (b *builder) drawOn(head *Side) {
	if head == nil || b.db.Key != head.db.Key || b.db.name != head.db.name {
		return
	}
	changed := map[string]bool{}
	for _, name := range b.pass.Changed {
		if strings.HasPrefix(path.Base(name), ".clang-") {
			continue // a rule file, which the gate may have put there
		}
		before, _ := b.pass.Tree.Lookup(name)
		after, _ := b.pass.Head.Lookup(name)
		if before.Path != name || after.Path != name || before.Ignored || after.Ignored {
			return
		}
		changed[name] = true
	}
	isChanged := func(f *file) bool { return f != nil && changed[f.path] }
	b.files.known = maps.Clone(head.files.known)
	maps.DeleteFunc(b.files.known, func(_ string, f *file) bool { return isChanged(f) })
	b.unaffected = make(map[string]*Source, len(head.Sources))
	for _, source := range slices.Concat(head.Sources, head.Foreign) {
		if source.ID == source.Path && !source.Guessed && !slices.ContainsFunc(source.closure.files, isChanged) {
			b.unaffected[source.Path] = source
		}
	}
}

// reuse returns a copy of the head's source for a command, or nil.
func (b *builder) reuse(command compdb.Command) *Source {
	source := b.unaffected[command.Path]
	if source == nil || source.Compiler != command.Compiler || source.CXX != command.CXX || !slices.Equal(source.Flags, command.Flags) {
		return nil
	}
	return new(*source)
}
