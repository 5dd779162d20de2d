#!/usr/bin/env bash
# Usage: fuzz.sh BUILD SECONDS [PARSER...]   Fuzzes each parser for so long. What it finds is left in BUILD.
set -euo pipefail
build=$1 seconds=$2
shift 2
(($# > 0)) || set -- tests/fuzz/seeds/*

for parser in "${@##*/}"; do
  seeds=("tests/fuzz/seeds/$parser")
  [[ $parser != manifests ]] || seeds+=(examples/broadcast)
  mkdir -p "$build/corpus/$parser"
  if ! WATTSHED_PARSER=$parser "$build/tests/fuzz/fuzzer" -max_total_time="$seconds" -max_len=4096 -timeout=30 \
    -artifact_prefix="$build/$parser-" "$build/corpus/$parser" "${seeds[@]}" 2>"$build/$parser.log"; then
    tail -n 60 "$build/$parser.log"
    exit 1
  fi
  echo "$parser: $(tail -n 1 "$build/$parser.log")"
done
