#!/usr/bin/env bash
# Usage: install-packages.sh GROUP...   Installs those Debian packages of the groups that are missing.
# A group is a file in packages/; `build` brings `node` along, for the console.
set -euo pipefail

groups=("$@")
[[ " $* " != *" build "* ]] || groups+=(node)

wanted=()
for group in "${groups[@]}"; do
  # Node.js often comes from elsewhere, and then conflicts with Debian's npm.
  if [[ $group == node ]] && command -v npm >/dev/null; then continue; fi
  mapfile -t packages <"$(dirname "$0")/packages/$group.txt"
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
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
  -o DPkg::Lock::Timeout=300 "${missing[@]}" >/dev/null
