#!/usr/bin/env bash
# Gets the gate for the Action and for pre-commit: a release's binary where one
# serves, or else one built from this checkout.
#   locate     the Action's first step: downloads, or says what to restore or build
#   build      builds the gate at $BINARY
#   run ARGS   pre-commit's entry: gets the gate once, then runs it
#
# A gate cannot read the standard library of a Go newer than its own, so the
# version that the project uses decides which binary serves.
set -euo pipefail

home=$(cd "$(dirname "$0")/.." && pwd)
case $(uname -s) in
Linux) os=linux exe= ;;
Darwin) os=darwin exe= ;;
MINGW* | MSYS* | CYGWIN*) os=windows exe=.exe ;;
*) os=other exe= ;;
esac
arch=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')

has() { command -v "$1" >/dev/null; }

output() { printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"; }

sha256() { if has sha256sum; then sha256sum; else shasum -a 256; fi | cut -c1-64; }

# newest prints the highest of the Go versions on its input, such as 1.27.3.
newest() { sort -t. -k2,2n -k3,3n | tail -n 1; }

# language turns 1.27.3 into 1.27.
language() { cut -d. -f1,2 <<<"$1"; }

# reads OWN OTHER: whether a gate built with one Go can read the other.
reads() { [ "$(printf '%s\n' "$(language "$1")" "$(language "$2")" | newest)" = "$(language "$1")" ]; }

# asked_for DIRECTIVES prints the versions that the go.mod files on its input name.
asked_for() { sed -nE "s/^[[:space:]]*($1)[[:space:]]+(go)?(1\.[0-9]+(\.[0-9]+)?).*/\3/p"; }

# version_in prints the Go version in a line such as that of go version.
version_in() { sed -nE 's/.*[( ]go(1\.[0-9]+(\.[0-9]+)?).*/\1/p'; }

installed_go() { (cd / && GOTOOLCHAIN=local go version 2>/dev/null) | version_in || true; }

# in_project runs git on the project's own files in the checkout around the
# current folder. With its folder named, git does not ask who owns it.
in_project() (
  until [ -e .git ] || [ "$PWD" = / ]; do cd ..; done
  git --git-dir=.git --work-tree=. -c core.fsmonitor=false "$@" \
    ':(exclude,glob)**/testdata/**' ':(exclude,glob)**/vendor/**' 2>/dev/null || true
)

is_go_project() { [ -n "$(in_project ls-files -- '*.go' ':(glob)**/go.mod')" ]; }

# wanted_go prints the newest Go that the gate itself or the project may use.
wanted_go() {
  {
    asked_for go <"$home/go.mod"
    if is_go_project; then
      local choice directives='go|toolchain'
      choice=${GOTOOLCHAIN:-$(cd / && go env GOTOOLCHAIN 2>/dev/null)} || true
      if [ "$choice" = local ]; then directives=go; fi
      in_project grep -h --no-color --no-line-number --no-column -e go -- ':(glob)**/go.mod' ':(glob)**/go.work' | asked_for "$directives"
      version_in <<<" $choice"
      installed_go
    fi
  } | newest
}

# release_of REPOSITORY REF prints the release that a tag or a commit stands for.
release_of() {
  if [[ $2 =~ ^v[0-9]+\.[0-9]+\.[0-9]+ ]]; then
    echo "$2"
  elif [[ $2 =~ ^[0-9a-f]{40}$ ]]; then
    (cd / && GIT_TERMINAL_PROMPT=0 git ls-remote --tags "$1" 2>/dev/null) |
      sed -nE "s|^$2[[:space:]]+refs/tags/(v[0-9]+\.[0-9]+\.[0-9]+[^^]*).*|\1|p" | sed -n 1p
  fi
}

# download REPOSITORY REF GO TARGET fetches the binary of a release, if there
# is one that has the published sum and reads that Go.
download() (
  [[ $1 == http* ]] && has curl && release=$(release_of "$1" "$2") && [ -n "$release" ] || exit 1
  folder=diffgate_${release#v}_${os}_$arch
  if [ $os = windows ]; then archive=$folder.zip unpack=(unzip -q); else archive=$folder.tar.gz unpack=(tar -xzf); fi
  mkdir -p "$(dirname "$4")" && stage=$(mktemp -d "$4.XXXXXX") && cd "$stage" || exit 1
  trap 'cd / && rm -rf "$stage"' EXIT
  give_up() { echo "diffgate $release $1, so it is built from source." >&2 && exit 1; }
  for file in SHA256SUMS "$archive"; do
    curl -fsL --retry 2 --connect-timeout 10 --max-time 300 -o "$file" "$1/releases/download/$release/$file" || give_up "has no $file to download"
  done
  grep -qxF "$(sha256 <"$archive")  $archive" SHA256SUMS || give_up "was downloaded with a wrong checksum"
  "${unpack[@]}" "$archive" "$folder/diffgate$exe" || give_up "cannot be unpacked"
  own=$("$folder/diffgate$exe" version | version_in) || give_up "does not run here"
  reads "$own" "$3" || give_up "is too old for Go $(language "$3")"
  mv "$folder/diffgate$exe" "$4"
)

# build GO RELEASE TARGET. Of the job's settings for Go, only those that say
# where modules and caches are apply; the others are meant for the project.
build() (
  cd /
  kept=(GOPROXY GONOPROXY GOSUMDB GONOSUMDB GOINSECURE GOAUTH GOPATH GOMODCACHE GOCACHE GOTMPDIR)
  settings=()
  while IFS= read -r value; do
    settings+=("${kept[${#settings[@]}]}=$value")
  done < <(GOFLAGS='' GOEXPERIMENT='' GOTOOLCHAIN=local go env "${kept[@]}")
  for name in $(compgen -e); do
    case $name in GO* | CGO_* | CC | CXX | GIT_DIR | GIT_INDEX_FILE | GIT_WORK_TREE) unset "$name" ;; esac
  done
  toolchain=auto
  if ! reads "$(installed_go)" "$1"; then toolchain=go$(cut -d. -f1-3 <<<"$1.0")+auto; fi
  cd "$home"
  env ${settings[@]+"${settings[@]}"} GOENV=off GOWORK=off CGO_ENABLED=0 GOTOOLCHAIN="$toolchain" \
    go build -mod=readonly -trimpath -buildvcs=false -o "$3" \
    -ldflags "-s -w -X github.com/diffgate/diffgate/internal/version.release=$2" ./cmd/diffgate
)

# sources prints all that a build is made of.
sources() (
  cd "$home"
  find . \( -name '.?*' -o -name docs -o -name testdata \) -prune -o -type f ! -name '*_test.go' ! -name README.md -print0 |
    LC_ALL=C sort -z | xargs -0 cat
)

# Nothing that locate decides depends on the Actions cache, so a job has the
# same Go whether or not the cache holds the gate.
locate() {
  cd "$PROJECT" 2>/dev/null || true # the gate says what is wrong with the input
  local go key path=$GIVEN_BINARY needs_go=false
  go=$(wanted_go)
  if is_go_project; then needs_go=true; fi
  if [ -z "$path" ]; then
    key=diffgate-binary-$os-$arch-go$(language "$go")-$({ echo "$ACTION_REF" && sources; } | sha256 | cut -c1-32)
    path=$RUNNER_TEMP/$key/diffgate$exe
    if [ ! -x "$path" ] && ! download "$GITHUB_SERVER_URL/$ACTION_REPOSITORY" "$ACTION_REF" "$go" "$path"; then
      output key "$key"
      needs_go=true
    fi
  fi
  output path "$path"
  output go "$go"
  if $needs_go && ! has go; then output install-go true; fi
}

# pre-commit keeps one checkout for each rev, so the gate is kept there.
run() {
  local go path commit repository
  go=$(wanted_go)
  path=$home/bin/go$(language "$go")/diffgate$exe
  if [ ! -x "$path" ]; then
    commit=$(git --git-dir="$home/.git" rev-parse HEAD)
    repository=$(git --git-dir="$home/.git" config remote.origin.url || true)
    if ! download "${repository%.git}" "$commit" "$go" "$path"; then
      echo "Building diffgate, once for this rev." >&2
      if ! has go || ! build "$go" "${commit:0:12}" "$path.$$"; then
        echo "Cannot build diffgate. It needs Go 1.21 or later and a module proxy, or else a release as the hook's rev." >&2
        exit 2
      fi
      mv "$path.$$" "$path"
    fi
  fi
  exec "$path" "$@"
}

case ${1:-} in
locate) locate ;;
build)
  build "$WANTED_GO" "$ACTION_REF" "$BINARY" || {
    echo "::error title=diffgate::Cannot build diffgate with Go $WANTED_GO. It needs Go 1.21 or later and a module proxy, or else the input binary."
    exit 2
  }
  ;;
run) run "${@:2}" ;;
*) exit 2 ;;
esac
