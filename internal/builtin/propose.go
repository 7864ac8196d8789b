package builtin

import (
	"context"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/config"
)

var thirdPartyFolders = []string{"third_party", "third-party", "thirdparty", "3rdparty", "3rd-party", "external", "deps"}

// Propose returns a configuration that fits a repository's files.
func Propose(ctx context.Context, head *diffgate.Tree, notef func(format string, args ...any)) (general config.General, sections config.Sections, err error) {
	general.FailOn = string(diffgate.SeverityWarning)
	p := &Proposal{Head: head, Context: ctx, Notef: notef}
	for _, file := range head.Files() {
		top, _, isNested := strings.Cut(file.Path, "/")
		switch pattern := config.Glob(top + "/**"); {
		case !head.HoldsUnits(file.Path):
		case !isNested || !slices.Contains(thirdPartyFolders, top):
			p.Files = append(p.Files, file)
		case !slices.Contains(general.Exclude, pattern):
			general.Exclude = append(general.Exclude, pattern)
		}
	}
	for _, d := range All {
		if d.Propose != nil && err == nil {
			err = d.Propose(p)
		}
	}
	return general, p.Sections, err
}
