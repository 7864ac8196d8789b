#!/usr/bin/env bash
# The Action's steps that come before there is a binary.
#   locate  says where the binary belongs, and its key in the Actions cache
#   build   builds it at $BINARY
set -euo pipefail

output() { printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"; }

sha256() { if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi; }

# ingredients prints all that decides what a build yields and where it runs.
ingredients() {
  echo "$ACTION_REF"
  GOTOOLCHAIN=local go version 2>/dev/null || echo "no Go"
  cat /etc/os-release 2>/dev/null || true
  find . \( -name '.?*' -o -name docs -o -name testdata \) -prune -o -type f ! -name '*_test.go' ! -name README.md -print0 |
    LC_ALL=C sort -z | xargs -0 cat
}

locate() {
  if [ -n "$GIVEN_BINARY" ]; then
    output path "$GIVEN_BINARY"
    return
  fi
  cd "$GITHUB_ACTION_PATH"
  local key path
  key=diffgate-binary-$RUNNER_OS-$RUNNER_ARCH-$(ingredients | sha256 | cut -c1-32)
  path=$RUNNER_TEMP/$key/diffgate
  if [ "$RUNNER_OS" = Windows ]; then path+=.exe; fi
  output key "$key"
  output path "$path"
  if [ -x "$path" ]; then return; fi
  output missing true
  if ! command -v go >/dev/null; then
    output wanted-go "$(sed -n 's/^go \([0-9]*\.[0-9]*\).*/\1/p' go.mod)"
  fi
}

# The job's Go fetches a newer toolchain for this one command, if it needs one.
build() {
  cd "$GITHUB_ACTION_PATH"
  unset GOOS GOARCH
  GOTOOLCHAIN=auto GOWORK=off GOFLAGS=-mod=readonly go build -buildvcs=false -o "$BINARY" \
    -ldflags "-s -w -X github.com/diffgate/diffgate/internal/version.release=$ACTION_REF" ./cmd/diffgate || {
    echo "::error title=diffgate::Cannot build diffgate. It needs Go 1.21 or later and a module proxy, or else the input binary."
    exit 2
  }
}

case $1 in
locate) locate ;;
build) build ;;
*) exit 2 ;;
esac
