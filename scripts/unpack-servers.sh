#!/usr/bin/env bash
# Usage: unpack-servers.sh FOLDER   Puts the servers that the end-to-end tests need into FOLDER/usr/bin, unless they
# are on PATH. Debian's packages are unpacked, not installed: installing would start them on every interface.
set -euo pipefail

mkdir -p "$1"
cd "$1"
PATH="$PATH:$PWD/usr/bin"

for package in prometheus prometheus-node-exporter prometheus-blackbox-exporter; do
  command -v "$package" >/dev/null && continue
  echo "Unpacking $package"
  # Package lists of our own are never out of date, and need no root.
  apt=(apt-get -qq -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/lists" -o "APT::Sandbox::User=$(id -un)")
  if [[ -z ${updated-} ]]; then
    mkdir -p lists/partial
    "${apt[@]}" update
    updated=yes
  fi
  "${apt[@]}" download "$package"
  dpkg-deb --extract "${package}"_*.deb .
  rm "${package}"_*.deb
done
rm -rf lists
