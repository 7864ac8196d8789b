// Package e2e tests the built binary where people run it: in a job of GitHub
// Actions, under act, and in git's hooks.
package e2e
