#compdef wattshed
# Commands and flags are read from --help, so they are always the installed program's. Anything else is a file.
local -a found
if [[ $PREFIX == -* ]]; then
  local command
  ((CURRENT > 2)) && command=$words[2]
  found=($($words[1] $command --help 2>/dev/null | sed -nE 's/^  (-[-a-z,]+).*/\1/p' | tr , ' '))
  compadd -a found
elif ((CURRENT == 2)); then
  found=(${(f)"$($words[1] --help | sed -nE 's/^  ([a-z]+) +/\1:/p')"})
  _describe command found
else
  # A choice is shown as a|b|c: after its flag, or among the positionals.
  local owner='[A-Za-z]+'
  [[ $words[CURRENT-1] =~ '^-[-a-z]+$' ]] && owner="([-a-z]+,)?$words[CURRENT-1](,[-a-z]+)?"
  found=($($words[1] $words[2] --help 2>/dev/null | grep -oE "^  $owner [-a-z]+(\|[-a-z]+)+" | sed 's/.* //' | tr '|' ' '))
  compadd -a found || _files
fi
