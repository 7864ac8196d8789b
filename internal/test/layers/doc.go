// Package layers holds the test that imports point down the layers of
// docs/architecture.md.
package layers
