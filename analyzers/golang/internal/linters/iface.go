package linters

import (
	"slices"

	"github.com/uudashr/iface/identical"
	"github.com/uudashr/iface/opaque"
	"github.com/uudashr/iface/unexported"
	"github.com/uudashr/iface/unused"
	"golang.org/x/tools/go/analysis"
)

type ifaceSettings struct {
	Enable   []string
	Settings struct{ Unused struct{ Exclude []string } }
}

var ifaceLinter = &Linter{
	Name: "iface", Summary: "report needless interfaces",
	URL:       "https://github.com/uudashr/iface",
	HasChecks: true,
	build: several(ifaceSettings{}, func(s ifaceSettings, env *Env) (passes []*analysis.Analyzer, _ error) {
		all := map[string]*analysis.Analyzer{
			"identical": identical.Analyzer, "opaque": opaque.Analyzer, "unexported": unexported.Analyzer,
			"unused": WithGlobalFlags(unused.Analyzer, s.Settings.Unused),
		}
		if s.Enable = slices.Concat(s.Enable, env.Only); len(s.Enable) == 0 {
			s.Enable = []string{"identical"}
		}
		for _, name := range s.Enable {
			if all[name] == nil {
				env.lacks("enable." + name)
			} else {
				passes = append(passes, asCheck(name, all[name]))
			}
		}
		return passes, nil
	}),
}
