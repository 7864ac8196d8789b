package builtin

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/diffgate/diffgate/analyzers/command"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/config"
)

type tools = map[string]command.Options

var toolsSection = config.Section{Key: "tools", Type: reflect.TypeFor[tools](), Fixed: true}

// toolAnalyzers makes the analyzers that the section "tools" defines.
func toolAnalyzers(s *Setup) (analyzers []*diffgate.Analyzer, err error) {
	defined := config.Get[tools](s.Sections, toolsSection.Key)
	for _, name := range slices.Sorted(maps.Keys(defined)) {
		if Find(name) != nil {
			return nil, fmt.Errorf("tools.%s has the name of a built-in analyzer: rename it", name)
		}
		analyzer, err := command.NewFor(s.cProject(), name, defined[name])
		if err != nil {
			return nil, err
		}
		analyzers = append(analyzers, analyzer)
	}
	return analyzers, nil
}
