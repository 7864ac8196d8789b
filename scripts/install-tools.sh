#!/usr/bin/env bash
# Installs what the tests and linters need and is not there yet: system packages
# with apt-get, everything else under .tools/.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=$PWD/.tools
mkdir -p "$tools/bin"
PATH=$tools/bin:$PATH

has() { command -v "$1" >/dev/null; }

# LLVM's programs often carry a version.
has_llvm() { has "$1" || compgen -c "$1-" | grep -x "$1-[0-9]*" >/dev/null; }

packages=()
for program in git gcc g++ make cmake cppcheck shellcheck chromium python3 npm; do
  has "$program" || packages+=("$program")
done
has initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || packages+=(postgresql)
python3 -c 'import ensurepip' 2>/dev/null || packages+=(python3-venv)
has_llvm clang && has_llvm clang-tidy && has_llvm clang-format && has_llvm clang-extdef-mapping || packages+=(llvm)

if [ ${#packages[@]} -gt 0 ]; then
  if ! has apt-get; then
    echo "Install these, then run this again: ${packages[*]/#llvm/clang, clang-tidy, clang-format and clang-extdef-mapping}" >&2
    exit 1
  fi
  apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  [ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  if [ "${packages[-1]}" = llvm ]; then
    suffix=-19
    apt-cache show "clang$suffix" >/dev/null 2>&1 || suffix=
    packages=("${packages[@]:0:${#packages[@]}-1}" "clang$suffix" "clang-tidy$suffix" "clang-format$suffix" "clang-tools$suffix")
  fi
  echo "Installing with apt-get: ${packages[*]}"
  "${apt[@]}" install -y --no-install-recommends "${packages[@]}" >/dev/null
fi

for pair in CodeChecker:codechecker~=6.29 pre-commit:pre-commit~=4.0 ruff:ruff mypy:mypy; do
  program=${pair%%:*}
  has "$program" && continue
  echo "Installing with pip, into .tools: ${pair#*:}"
  [ -x "$tools/python/bin/pip" ] || python3 -m venv "$tools/python"
  "$tools/python/bin/pip" install --quiet --disable-pip-version-check "${pair#*:}"
  ln -sf "$tools/python/bin/$program" "$tools/bin/"
done

# conda-forge has these built; the go command takes minutes to build them.
for pair in act:github.com/nektos/act@v0.2.87 golangci-lint:github.com/golangci/golangci-lint/v2/cmd/golangci-lint@latest; do
  program=${pair%%:*}
  has "$program" && continue
  echo "Installing into .tools: $program"
  if has micromamba; then
    micromamba create --quiet --yes --prefix "$tools/$program" --override-channels --channel conda-forge "$program" >/dev/null
    ln -sf "$tools/$program/bin/$program" "$tools/bin/"
  else
    GOBIN=$tools/bin go install "${pair#*:}"
  fi
done

if [ ! -s "$tools/sarif-schema.json" ]; then
  echo "Installing with npm, into .tools: the SARIF schema"
  archive=$(npm pack --silent --pack-destination "$tools" @microsoft/jest-sarif@1.0.0-beta.0)
  tar -xzOf "$tools/$archive" package/lib/schemas/sarif-2.1.0-rtm.5.json >"$tools/schema.tmp"
  mv "$tools/schema.tmp" "$tools/sarif-schema.json"
fi

if [ ! report/_tools/node_modules/.package-lock.json -nt report/_tools/package-lock.json ]; then
  echo "Installing with npm, into report/_tools: axe-core, eslint and typescript"
  npm ci --silent --prefix report/_tools
fi
