// Package schema only has tests, which keep the JSON schemas in docs/ true.
// "go test ./internal/test/schema -update" rewrites them from the Go types.
package schema
