export PATH := $(CURDIR)/.tools/bin:$(PATH)

.PHONY: build quick test tools lint release

build:
	go build -o bin/ ./cmd/...

# What needs only Go and git.
quick:
	go test ./diffgate ./internal/judge/... ./internal/revisions ./internal/config \
		./internal/workspace ./internal/cache ./internal/text/... ./internal/test/layers ./report ./sarif

# lint has run go vet, which would otherwise go through every dependency again.
test: lint
	go test -race -vet=off -timeout 14m ./...

tools:
	@scripts/install-tools.sh

lint: tools
	@unformatted=$$(gofmt -l $$(git ls-files '*.go' | grep -v testdata/)); \
	if [ -n "$$unformatted" ]; then echo "run gofmt -w on:" $$unformatted; exit 1; fi
	go vet -tags bench ./...
	golangci-lint run --build-tags bench ./...
	shellcheck .ci/run action/*.sh scripts/*.sh
	ruff check --quiet --no-cache analyzers/codechecker
	mypy --strict --cache-dir .tools/mypy analyzers/codechecker/sitecustomize.py
	npm run --silent --prefix report/_tools lint

release:
	scripts/release.sh $(VERSION)
