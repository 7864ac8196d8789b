package linters

import (
	"go-simpler.org/sloglint"
	"golang.org/x/tools/go/analysis"
)

type sloglintSettings struct {
	NoGlobal, Context, MsgStyle, KeyNamingCase string
	StaticMsg, NoMixedArgs, KvOnly, AttrOnly   bool
	ArgsOnSepLines, NoRawKeys                  bool
	AllowedKeys, ForbiddenKeys                 []string
	CustomFuncs                                []struct {
		Name            string
		MsgPos, ArgsPos int
	}
}

var sloglintLinter = &Linter{
	Name: "sloglint", Summary: "check the style of calls to log/slog",
	URL: "https://pkg.go.dev/go-simpler.org/sloglint",
	build: configured(sloglintSettings{NoMixedArgs: true}, func(s sloglintSettings, _ *Env) (*analysis.Analyzer, error) {
		options := &sloglint.Options{
			NoGlobalLogger: s.NoGlobal, ContextOnly: s.Context, MessageStyle: s.MsgStyle, KeyNamingCase: s.KeyNamingCase,
			StaticMessage: s.StaticMsg, NoMixedArguments: s.NoMixedArgs, KeyValuePairsOnly: s.KvOnly, AttributesOnly: s.AttrOnly,
			ArgumentsOnSeparateLines: s.ArgsOnSepLines, ConstantKeys: s.NoRawKeys, AllowedKeys: s.AllowedKeys, ForbiddenKeys: s.ForbiddenKeys,
		}
		for _, f := range s.CustomFuncs {
			options.CustomFuncs = append(options.CustomFuncs, sloglint.Func{FullName: f.Name, MessagePos: f.MsgPos, ArgumentsPos: f.ArgsPos})
		}
		return sloglint.New(options), nil
	}),
}
