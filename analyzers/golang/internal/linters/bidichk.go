package linters

import (
	"reflect"
	"strings"

	"github.com/breml/bidichk/pkg/bidichk"
	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/analyzers/golang/internal/golangci"
)

type bidichkSettings struct {
	LeftToRightEmbedding, RightToLeftEmbedding, PopDirectionalFormatting              bool
	LeftToRightOverride, RightToLeftOverride                                          bool
	LeftToRightIsolate, RightToLeftIsolate, FirstStrongIsolate, PopDirectionalIsolate bool
}

var bidichkLinter = &Linter{
	Name: "bidichk", Summary: "report characters that change the direction of text",
	URL: "https://github.com/breml/bidichk",
	build: configured(bidichkSettings{}, func(s bidichkSettings, _ *Env) (*analysis.Analyzer, error) {
		var runes []string // none stands for all
		for i, key := range golangci.Keys(s) {
			if reflect.ValueOf(s).Field(i).Bool() {
				runes = append(runes, strings.ToUpper(key))
			}
		}
		return withFlags(bidichk.NewAnalyzer(), struct{ DisallowedRunes []string }{runes})
	}),
}
