#!/usr/bin/env bash
# Usage: install-packages.sh GROUP...   Installs those Debian packages of the groups that are missing.
set -euo pipefail

declare -A groups=(
  [build]="g++ cmake ninja-build ccache ca-certificates libfmt-dev nlohmann-json3-dev libyaml-cpp-dev libssl-dev
           libsqlite3-dev libspdlog-dev libcli11-dev prometheus-cpp-dev zlib1g-dev libcurl4-openssl-dev"
  [check]="libgtest-dev libgmock-dev librapidcheck-dev"
  [e2e]="python3 python3-pytest python3-yaml python3-jsonschema openssl"
  [bench]="python3 python3-venv python3-yaml time libbenchmark-dev"
  [lint]="python3 clang-format-19 clang-tidy-19 flake8 mypy shellcheck"
)

wanted=()
for group in "$@"; do
  read -r -d '' -a packages <<<"${groups[$group]}" || true
  wanted+=("${packages[@]}")
done

if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian, so nothing is installed. The equivalents of these are needed: ${wanted[*]}" >&2
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

as_root=()
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "As root, run: apt-get update && apt-get install ${missing[*]}" >&2
    exit 1
  fi
  as_root=(sudo)
fi
echo "Installing ${missing[*]}"
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
