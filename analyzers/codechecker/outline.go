package codechecker

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/cpp"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/cproject"
)

// prepare gives each unit its finer key. It reports those that do not compile,
// and returns the others.
func (r *runner) prepare(ctx context.Context, units []*diffgate.Unit) ([]*diffgate.Unit, error) {
	failures := make([]*diffgate.Failure, len(units))
	var preparing errgroup.Group
	for i, unit := range units {
		preparing.Go(func() error {
			release, err := r.pass.Acquire(ctx, 1)
			if err != nil {
				return err
			}
			defer release()
			j := jobOf(unit)
			if failures[i] = r.side.CompileError(ctx, j.source); failures[i] == nil {
				j.key = cache.NewKey("codechecker").Add(r.tools.identity, r.settings.key, r.fineKey(ctx, j.source)).String()
			}
			return nil
		})
	}
	err := preparing.Wait()
	var rest []*diffgate.Unit
	for i, unit := range units {
		if failures[i] == nil {
			rest = append(rest, unit)
		} else {
			r.report(unit, diffgate.Outcome{Failure: failures[i]})
		}
	}
	return rest, err
}

// outline returns a source's, or nil if the settings allow none.
func (r *runner) outline(ctx context.Context, source *cproject.Source) *cproject.Outline {
	outline, _ := r.outlines.Do(source, func() (*cproject.Outline, error) {
		detail, ok := r.settings.detail()
		if !ok {
			return nil, nil
		}
		view, err := r.side.ClangView(ctx, r.tools.analyzers[clangSA], source, slices.Concat(assertions(source), r.settings.clangFlags)...)
		if err != nil {
			return nil, err
		}
		outline := r.side.Outline(source, view, max(detail, cproject.DetailOf(source.Flags)))
		if outline != nil && slices.Contains(r.settings.analyzers, cppcheck) {
			// CodeChecker's cppcheck takes branches of its own.
			every := r.side.FollowedOutline(source, nil)
			if every == nil {
				return nil, nil
			}
			outline = new(*outline) // the sides share it
			outline.Key += every.Key
		}
		return outline, nil
	})
	return outline
}

// detail returns how much of the text the analyzers read, if clang's
// preprocessor shows which code they read.
func (s *settings) detail() (_ cpp.Detail, ok bool) {
	has := func(options ...string) bool {
		return slices.ContainsFunc(s.analyze, func(arg string) bool {
			return slices.ContainsFunc(options, func(option string) bool { return strings.Contains(arg, option) })
		})
	}
	known := []string{clangSA, clangTidy, cppcheck}
	switch {
	case !slices.Contains(s.analyzers, clangSA) || slices.ContainsFunc(s.analyzers, func(name string) bool { return !slices.Contains(known, name) }),
		has("--tidyargs", "--cppcheckargs", "clang-tidy:cc-verbatim", "cppcheck:cc-verbatim", "addons", "--compiler-info-file"), len(s.clangFlags) > 0 && len(s.analyzers) > 1:
		return 0, false
	case len(s.parse) > 0 || has("--review-status-config"):
		return cpp.Text, true // a report is named by a hash of its whole line
	case !slices.Contains(s.analyzers, clangTidy):
		return cpp.Code, true
	case s.readsTidy || has("--enable", "--tidy-config", "--checker-config") || slices.Contains(s.analyze, "-e"):
		return cpp.Text, true
	}
	return cpp.Directives, true // the default checks read macros, but no comment on a line of its own
}

func (r *runner) fineKey(ctx context.Context, source *cproject.Source) string {
	if outline := r.outline(ctx, source); outline != nil {
		return outline.Key
	}
	return source.Key
}
