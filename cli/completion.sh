# shellcheck shell=bash
# Bash completion. It reads the program's own help, so it knows every command and flag.

_tracezoom() {
  local word=${COMP_WORDS[COMP_CWORD]} choices
  if [[ $word == -* ]]; then
    choices=$("$1" "${COMP_WORDS[@]:1:COMP_CWORD>1}" --help 2>/dev/null | grep -oE -- '--[a-z_]+')
  elif ((COMP_CWORD == 1)); then
    choices=$("$1" --help | sed -nE '/^(Subcommands|SUBCOMMANDS)/,$ s/^  ([a-z_]+) .*/\1/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word" | sort -u)
}

complete -o default -F _tracezoom tracezoom
