// Package diffgate finds the static-analysis findings that a change introduces.
//
// [Check] analyses both sides of a change and pairs their findings through the
// diff. An unpaired finding of the head is new, one of the base is fixed, and
// a pair is existing.
//
//	revisions -> two trees -> units and keys -> analyse (cache) -> evidence -> judge -> Result
//
// An [Analyzer] cuts each [Tree] into units. Only a unit whose key differs
// between the sides is analysed, and only if the cache lacks it. What the
// analyzers say is gathered as evidence, which is plain data, and judging is a
// function of the evidence alone. That is why shards can be gathered on
// several machines and judged by [Merge] with the same answer.
//
// The types here are aliases. "go doc" shows their fields and methods under
// internal/model, internal/run and internal/workspace. To build the whole
// command with analyzers of one's own, see package cli.
package diffgate
