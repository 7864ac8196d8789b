// Package licences holds the test that the programs link only open-source
// modules, and none under a GPL.
package licences
