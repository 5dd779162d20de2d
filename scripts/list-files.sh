#!/usr/bin/env bash
# Usage: list-files.sh PATTERN...   Lists the project's own files that match, committed or not.
set -euo pipefail

git ls-files --cached --others --exclude-standard -- "$@" | while read -r file; do
  if [[ -f $file ]]; then echo "$file"; fi
done
