package golang

import (
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/diffgate/diffgate/diffgate"
)

// Golangci says which configuration of golangci-lint applies: the path of a
// file from the repository's root, or one of the constants. The zero value is
// GolangciOn, unless Enable or Disable is set.
type Golangci string

// The values of [Golangci] that are no paths.
const (
	GolangciOn  Golangci = "true"  // for each module, the file that golangci-lint would find
	GolangciOff Golangci = "false" // none
)

// UnmarshalYAML accepts a boolean as well as a path.
func (g *Golangci) UnmarshalYAML(node *yaml.Node) error {
	var on bool
	if node.Decode(&on) == nil {
		*g = Golangci(strconv.FormatBool(on))
		return nil
	}
	return node.Decode((*string)(g))
}

func (g Golangci) path() string {
	if g == "" || g == GolangciOn || g == GolangciOff {
		return ""
	}
	return path.Clean(filepath.ToSlash(string(g)))
}

// GolangciCoverage says how much of one configuration of golangci-lint runs in the gate's own process.
type GolangciCoverage struct {
	File            string
	Linters         []string // that do
	Lacking         []string // that do not
	LackingSettings []string // as "linter.key"
}

// GolangciCoverageOf lists the configurations that units of this analyzer follow.
func GolangciCoverageOf(units []*diffgate.Unit) (all []GolangciCoverage) {
	for _, unit := range units {
		data, ok := unit.Data.(*unitData)
		if !ok || data.config.File == nil {
			continue
		}
		file, lacking := data.config.File, data.config.Lacking
		if !slices.ContainsFunc(all, func(c GolangciCoverage) bool { return c.File == file.Path }) {
			here := slices.DeleteFunc(slices.Clone(file.Linters), func(name string) bool { return slices.Contains(lacking, name) })
			all = append(all, GolangciCoverage{file.Path, here, lacking, data.config.LackingSettings})
		}
	}
	return all
}
