#!/usr/bin/env bash
# Builds the archives of a release, and their checksums, in dist/.
#   scripts/release.sh v1.2.3 [OS/ARCH...]
set -euo pipefail
cd "$(dirname "$0")/.."

version=${1:-}
if ! [[ $version =~ ^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$ ]]; then
  echo "usage: scripts/release.sh vMAJOR.MINOR.PATCH [OS/ARCH...]" >&2
  exit 2
fi
shift
if [ $# -eq 0 ]; then set -- {linux,darwin,windows}/{amd64,arm64}; fi

dist=$PWD/dist/$version
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
rm -rf "$dist"
mkdir -p "$dist"

# Every file gets the commit's time and no owner, so that one commit and one Go
# always give the same bytes.
export TZ=UTC LC_ALL=C
committed=$(git log -1 --format=%cd --date=format-local:%Y%m%d%H%M.%S)

# licences copies the licence and notice files of the linked modules to a folder.
licences() {
  local modules
  modules=$(go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/... | sort -u)
  while read -r module dir; do
    # A module that holds copied code may keep a licence with each part.
    (cd "$dir" && find . -maxdepth 2 -type f ! -name '*.go' \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \)) |
      while read -r file; do
        mkdir -p "$1/$module/${file%/*}"
        cp "$dir/$file" "$1/$module/$file"
      done
  done <<<"$modules"$'\n'"go $(go env GOROOT)"
}

archive() {
  local -x GOOS=${1%/*} GOARCH=${1#*/} CGO_ENABLED=0
  local name=diffgate_${version#v}_${GOOS}_$GOARCH
  echo "building $name" >&2
  mkdir "$stage/$name"
  go build -trimpath -o "$stage/$name/" \
    -ldflags "-s -w -X github.com/diffgate/diffgate/internal/version.release=$version" ./cmd/diffgate ./cmd/diffgate-server
  cp -R LICENSE README.md docs "$stage/$name"
  licences "$stage/$name/licenses"
  chmod -R u+w,go=rX "$stage/$name"
  find "$stage/$name" -exec touch -t "$committed" {} +
  if [ "$GOOS" = windows ]; then
    (cd "$stage" && find "$name" -type f | sort | zip -qX "$dist/$name.zip" -@)
  else
    (cd "$stage" && find "$name" -type f | sort | tar --owner=0 --group=0 --numeric-owner -cf - -T - | gzip -9n >"$dist/$name.tar.gz")
  fi
}

for platform; do archive "$platform"; done
cd "$dist"
sha256sum diffgate_* | tee SHA256SUMS
