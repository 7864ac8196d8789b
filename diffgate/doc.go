// Package diffgate finds the static-analysis findings that a change introduces.
//
// [Check] analyses both sides of a change and pairs their findings through the
// diff. An unpaired finding of the head is new, one of the base is fixed, and
// a pair is existing.
//
//	revisions -> trees -> units and keys -> analyse (cache) -> evidence -> judge -> Result
//
// An [Analyzer] cuts each [Tree] into units. Only a unit whose key differs
// between the sides is analysed, and only if the cache lacks it. What the
// analyzers say is gathered as evidence, which is plain data, and judging is a
// function of the evidence alone. That is why shards can be gathered on
// several machines and judged by [Merge] with the same answer.
//
// The files named run*.go gather evidence, those named judge*.go judge it, and
// the others are the model. Each part uses only those after it.
//
// This package knows no analyzer and no output. To build the whole command
// with analyzers of one's own, see package cli.
package diffgate
