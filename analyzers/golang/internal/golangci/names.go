package golangci

import (
	"slices"
	"strings"
)

// The names and groups are those of golangci-lint 2.12 and 1.64. A name that is
// not here can still be enabled: the lists only serve "all", "fast" and presets.
var (
	standard   = strings.Fields("errcheck govet ineffassign staticcheck unused")
	formatters = strings.Fields("gci gofmt gofumpt goimports golines swaggo")

	fast = strings.Fields(`asciicheck bidichk copyloopvar cyclop decorder depguard dogsled dupl dupword
		embeddedstructfieldcheck funcorder funlen gocheckcompilerdirectives gochecknoinits gocognit gocyclo godoclint godot
		godox goheader gomoddirectives gomodguard gomodguard_v2 goprintffuncname grouper inamedparam ineffassign
		interfacebloat iotamixing lll maintidx misspell mnd nakedret nestif nlreturn nolintlint nosprintfhostport
		predeclared promlinter tagalign testableexamples testpackage unqueryvet usestdlibvars whitespace wsl`)

	slow = strings.Fields(`arangolint asasalint bodyclose canonicalheader clickhouselint containedctx contextcheck
		durationcheck err113 errcheck errchkjson errname errorlint exhaustive exhaustruct exptostd fatcontext forbidigo
		forcetypeassert ginkgolinter gochecknoglobals gochecksumtype goconst gocritic gosec gosmopolitan govet iface importas
		intrange ireturn loggercheck makezero mirror modernize musttag nilerr nilnesserr nilnil noctx noinlineerr
		nonamedreturns paralleltest perfsprint prealloc protogetter reassign recvcheck revive rowserrcheck sloglint spancheck
		sqlclosecheck staticcheck tagliatelle testifylint thelper tparallel unconvert unparam unused usetesting varnamelen
		wastedassign wrapcheck wsl_v5 zerologlint`)

	sinceV2 = strings.Fields(`arangolint clickhouselint embeddedstructfieldcheck funcorder godoclint golines gomodguard_v2
		iotamixing modernize noinlineerr swaggo unqueryvet wsl_v5`)

	// Version 1 still accepts these names, and runs nothing for them.
	retired = strings.Fields(`deadcode execinquery exhaustivestruct exportloopref golint ifshort interfacer maligned
		nosnakecase scopelint structcheck varcheck`)
)

// typecheck is no linter: code that does not compile always fails.
var v1Aliases = map[string][]string{
	"gas": {"gosec"}, "goerr113": {"err113"}, "gomnd": {"mnd"}, "logrlint": {"loggercheck"},
	"megacheck": {"gosimple", "staticcheck", "unused"}, "typecheck": {}, "vet": {"govet"}, "vetshadow": {"govet"},
}

var v1Presets = map[string]string{
	"bugs": `asasalint asciicheck bidichk bodyclose contextcheck durationcheck errcheck errchkjson errorlint exhaustive
		gocheckcompilerdirectives gochecksumtype gosec gosmopolitan govet loggercheck makezero musttag nilerr nilnesserr noctx
		protogetter reassign recvcheck rowserrcheck spancheck sqlclosecheck staticcheck testifylint zerologlint`,
	"comment":     "dupword godot godox misspell",
	"complexity":  "cyclop funlen gocognit gocyclo maintidx nestif",
	"error":       "err113 errcheck errorlint wrapcheck",
	"format":      "gci gofmt gofumpt goimports",
	"import":      "depguard gci goimports gomodguard",
	"metalinter":  "gocritic govet revive staticcheck",
	"module":      "depguard gomoddirectives gomodguard",
	"performance": "bodyclose fatcontext noctx perfsprint prealloc",
	"sql":         "rowserrcheck sqlclosecheck",
	"style": `asciicheck canonicalheader containedctx copyloopvar decorder depguard dogsled dupl err113 errname exhaustruct
		exptostd forbidigo forcetypeassert ginkgolinter gochecknoglobals gochecknoinits goconst gocritic godot godox goheader
		gomoddirectives gomodguard goprintffuncname gosimple grouper iface importas inamedparam interfacebloat intrange ireturn
		lll loggercheck makezero mirror misspell mnd musttag nakedret nilnil nlreturn nolintlint nonamedreturns
		nosprintfhostport paralleltest predeclared promlinter revive sloglint stylecheck tagalign tagliatelle testpackage
		tparallel unconvert usestdlibvars varnamelen wastedassign whitespace wrapcheck wsl`,
	"test":   "exhaustruct paralleltest testableexamples testifylint testpackage thelper tparallel usetesting",
	"unused": "ineffassign unparam unused",
}

// IsFormatter reports whether version 2 counts a name among the formatters.
func IsFormatter(name string) bool { return slices.Contains(formatters, name) }

// Known lists the linters and formatters of version 2, and tenv, which it dropped.
func Known() []string { return slices.Concat(fast, slow, formatters, []string{"tenv"}) }

func allOfV1() []string {
	all := slices.DeleteFunc(Known(), func(name string) bool { return slices.Contains(sinceV2, name) })
	return append(all, "gosimple", "stylecheck")
}
