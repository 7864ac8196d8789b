package linters

import "github.com/sashamelentyev/usestdlibvars/pkg/analyzer"

type usestdlibvarsSettings struct {
	HTTPMethod         bool `key:"http-method"`
	HTTPStatusCode     bool `key:"http-status-code"`
	DefaultRPCPath     bool `key:"default-rpc-path" flag:"rpc-default-path"`
	SQLIsolationLevel  bool `key:"sql-isolation-level"`
	TLSSignatureScheme bool `key:"tls-signature-scheme"`

	TimeWeekday, TimeMonth, TimeDateMonth, TimeLayout   bool
	CryptoHash, ConstantKind, OsDevNull, SyslogPriority bool
}

var usestdlibvarsLinter = &Linter{
	Name: "usestdlibvars", Summary: "report values for which the standard library has names",
	URL:                "https://github.com/sashamelentyev/usestdlibvars",
	fixesIgnoreImports: true,
	build:              byFlags(usestdlibvarsSettings{HTTPMethod: true, HTTPStatusCode: true}, analyzer.New),
}
