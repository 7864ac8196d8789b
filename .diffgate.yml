fail-on: note
go: {tags: [bench], golangci: true, enable: [exitzero, lostwrite, nilness]}
exclude: ["**/testdata/**"]
