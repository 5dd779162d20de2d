# shellcheck shell=bash
# Commands and flags are read from --help, so they are always the installed program's. Anything else is a file.
_wattshed() {
  local words
  if [[ $2 == -* ]]; then
    words=$("$1" "${COMP_WORDS[@]:1:COMP_CWORD>1}" --help 2>/dev/null | sed -nE 's/^  (-[-a-z,]+).*/\1/p' | tr , ' ')
  elif ((COMP_CWORD == 1)); then
    words=$("$1" --help | sed -nE 's/^  ([a-z]+) .*/\1/p')
  else
    # A choice is shown as a|b|c: after its flag, or among the positionals.
    local owner='[A-Za-z]+'
    [[ $3 =~ ^-[-a-z]+$ ]] && owner="([-a-z]+,)?$3(,[-a-z]+)?"
    words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE "^  $owner [-a-z]+(\|[-a-z]+)+" | sed 's/.* //' | tr '|' ' ')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}
complete -o default -F _wattshed wattshed
