module github.com/diffgate/diffgate

go 1.26.0

require (
	github.com/bmatcuk/doublestar/v4 v4.10.7
	github.com/gofrs/flock v0.13.2
	golang.org/x/sync v0.25.0
	golang.org/x/text v0.45.0
)

require golang.org/x/sys v0.50.0 // indirect
