package cproject

// A source's key is cheap, but covers all that it could include. A view is what
// a real preprocessor made of it. It tells coverage which lines were compiled,
// and gives the finer key under which an outcome is found again (recall.go).
//
// Views are cached in two steps, so that a change to a header which a source
// does not really include starts no preprocessor: the source's shape leads to
// the last few views, and one holds if the files that it read are the same.

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/cpp"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/tool"
	"github.com/diffgate/diffgate/internal/workspace"
)

// A View is what a preprocessor made of a source.
type View struct {
	Reading cpp.Reading
	Hash    string            // of its tokens, system headers' too, and its warnings
	IDs     map[string]string // of the tree's files that it read
}

const (
	storedViews = cache.Table[[]View]("c views")
	viewsKept   = 4

	compiled = cache.Table[bool]("c sources that compile")
)

// CompilerView returns the view of a source's own compiler, given more flags.
func (s *Side) CompilerView(ctx context.Context, source *Source, more ...string) (*View, error) {
	compiler, err := s.Compiler(ctx, source)
	if err != nil {
		return nil, err
	}
	identity := cache.NewKey("compiler").Add(compiler.Identity(), more...).String()
	return s.view(ctx, source, identity, func(layout *Layout) (tool.Output, *diffgate.Failure) {
		return s.Compile(ctx, layout, source, append(slices.Clip(more), viewFlags...)...)
	})
}

var viewFlags = []string{"-E", "-dD", "-dI", "-fdiagnostics-color=never"}

// ClangView returns the view of clang's analyzer, given more flags.
func (s *Side) ClangView(ctx context.Context, clang string, source *Source, more ...string) (*View, error) {
	version, err := s.project.Version(ctx, clang)
	if err != nil {
		return nil, err
	}
	identity := cache.NewKey("clang").Add(version, more...).String()
	return s.view(ctx, source, identity, func(layout *Layout) (tool.Output, *diffgate.Failure) {
		flags := slices.Concat([]string{"-D__clang_analyzer__"}, s.ClangFlags(ctx, clang, source), more, viewFlags)
		return s.compile(ctx, layout, clang, flags, source)
	})
}

func (s *Side) view(ctx context.Context, source *Source, identity string, preprocess func(*Layout) (tool.Output, *diffgate.Failure)) (*View, error) {
	return s.project.views.Try(identity+source.Key, func() (*View, error) {
		key := identity + source.shape()
		views, _ := storedViews.Load(s.pass, key)
		if i := slices.IndexFunc(views, s.stillHolds); i >= 0 {
			return &views[i], nil
		}
		layout, err := s.Layout(ctx)
		if err != nil {
			return nil, err
		}
		out, failure := preprocess(layout)
		if failure != nil {
			return nil, failure
		}
		view, err := s.readView(ctx, source, layout, out)
		if err == nil && !s.WasEdited(source) {
			storedViews.Store(s.pass, key, append([]View{*view}, views[:min(len(views), viewsKept-1)]...))
		}
		return view, err
	})
}

func (s *Side) stillHolds(view View) bool {
	for name, id := range view.IDs {
		if file, _ := s.pass.Tree.Lookup(name); file.ID != id {
			return false
		}
	}
	return true
}

func (s *Side) readView(ctx context.Context, source *Source, layout *Layout, out tool.Output) (*View, error) {
	view := &View{IDs: map[string]string{}}
	var err error
	hasArguments := false
	reading, tokens := cpp.ReadOutput(strings.ReplaceAll(string(out.Stdout), layout.Dir+"/", ""), func(printed string) *cpp.Header {
		name, ok := layout.Rel(printed)
		if !ok {
			return nil
		}
		file, parseErr := s.parseOwn(name)
		entry, _ := s.pass.Tree.Lookup(name)
		view.IDs[name], err = entry.ID, cmp.Or(err, parseErr)
		hasArguments = hasArguments || slices.ContainsFunc(file.Branches, func(b cpp.Branch) bool { return b.InArguments })
		return &cpp.Header{Name: name, Path: name, File: file}
	})
	view.Reading, view.Hash = reading, cache.NewKey("view").Add(tokens, layout.Scrub(string(out.Stderr))).String()
	if err != nil || !hasArguments {
		return view, err
	}
	// The output does not show a branch among a macro's arguments.
	followed, err := s.Followed(ctx, source)
	for name := range reading {
		file, _ := s.parseOwn(name)
		reading.AddArguments(followed, name, file)
	}
	return view, err
}

// parseOwn parses a file of the tree.
func (s *Side) parseOwn(name string) (*cpp.File, error) { return s.parseIn(s.pass.Tree, name) }

// parseBase parses a file of the change's base, or an empty one if it has none.
func (s *Side) parseBase(name string) *cpp.File {
	file, _ := s.parseIn(s.pass.Base, name)
	return file
}

func (s *Side) parseIn(tree *diffgate.Tree, name string) (*cpp.File, error) {
	entry, _ := tree.Lookup(name)
	return s.parse(&file{id: entry.ID, read: func() ([]byte, error) { return tree.Read(name) }})
}

// shape is the source's key without the contents of the files that a view names
// if it reads them.
func (s *Source) shape() string {
	if slices.Contains(s.Flags, "-imacros") {
		return s.Key // what that reads does not show in the output
	}
	key := cache.NewKey("shape").Add(s.command, s.system)
	for _, file := range s.closure.files {
		if file.path == "" || !isIncludable(file.name) {
			key.Add(string(file.digest))
		} else {
			key.Add(file.name, file.path)
		}
	}
	return key.String()
}

// WasEdited reports whether a tool may have read other contents than the
// source's key stands for, which can happen only in the work tree.
func (s *Side) WasEdited(source *Source) bool {
	return len(workspace.SnapshotOf(s.pass.Tree).Touched(func() []string { return source.Files })) > 0
}

// IsCompiled reports whether the build's compiler is at hand for a source that
// the build compiles, with the build's macros.
func (s *Side) IsCompiled(ctx context.Context, source *Source) bool {
	return !source.Guessed && !source.Speculative && s.KnownCompiler(ctx, source) != nil
}

// Compiled is the [Reader] of the build: its compiler, where that is at hand.
func (s *Side) Compiled(ctx context.Context, source *Source) (cpp.Reading, error) {
	if !s.IsCompiled(ctx, source) {
		return s.Followed(ctx, source)
	}
	return ReadingOf(s.CompilerView(ctx, source))
}

// ReadingOf returns the reading of a view.
func ReadingOf(view *View, err error) (cpp.Reading, error) {
	if err != nil {
		return nil, err
	}
	return view.Reading, nil
}

// CompileError returns why the build's compiler refuses one of the build's
// sources, or nil. An analyzer that accepts more, or other, code than that
// compiler asks, so that a change which breaks the build does not pass.
func (s *Side) CompileError(ctx context.Context, source *Source) *diffgate.Failure {
	if !s.IsCompiled(ctx, source) {
		return nil
	}
	view, err := s.CompilerView(ctx, source)
	if err == nil {
		key := s.KnownCompiler(ctx, source).Identity() + source.options + view.Hash
		_, err = s.project.compiles.Try(key+source.Key, func() (bool, error) {
			return compiled.Memo(s.pass, key, func() (bool, error) { return true, s.CheckSyntax(ctx, source) })
		})
	}
	if err != nil {
		return source.Failure(*diffgate.FailureOf(err))
	}
	return nil
}

// CheckSyntax runs a source's compiler for its errors alone.
func (s *Side) CheckSyntax(ctx context.Context, source *Source) error {
	layout, err := s.Layout(ctx)
	if err != nil {
		return err
	}
	if _, failure := s.Compile(ctx, layout, source, "-w", "-fsyntax-only"); failure != nil {
		return failure
	}
	return nil
}
