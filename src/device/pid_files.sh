# shellcheck shell=sh
# shellcheck disable=SC2154 # variables are shared with journal.sh and family.sh
# The journal's step for files that the command's processes name after their pids, in a folder that others use too. Its
# key is a pattern with * for the pid. Undoing moves those that have been claimed into the run's folder, and touches none
# that was there before.

pid_files_list() {
  # shellcheck disable=SC2086 # it is a pattern
  for file in $1; do
    number=${file#"${1%\**}"}
    [ ! -e "$file" ] || echo "${number%"${1#*\*}"}"
  done
}

pid_files_add() {
  journal_find_step "$journal" pid_files "$1" && return
  journal_begin_step pid_files "$1" && printf '%s\n' "$2" >"$step.new/destination" && : >"$step.new/claimed" &&
    { echo none && pid_files_list "$1"; } >"$step.new/before" && mv "$step.new" "$step"
}

# journal_expect_pid_files RUN PATTERN DESTINATION: call it before the command is launched, so that undoing ends that first.
journal_expect_pid_files() { journal_locked "$1" pid_files_add "$2" "$3"; }

# journal_claim_pid_files RUN PATTERN PIDS: what is claimed after the step was undone is moved at once.
journal_claim_pid_files() {
  journal=$1/journal
  journal_find_step "$journal" pid_files "$2" || return 0
  # shellcheck disable=SC2086 # plain numbers
  printf '%s\n' $3 >>"$step/claimed"
  [ ! -e "$step/undone" ] || undo_pid_files "$2"
}

# journal_claim_family_files RUN PATTERN FOLDER: claims the new files of the live processes of the command in FOLDER, and
# prints the pids of other new ones.
journal_claim_family_files() {
  journal_find_step "$1/journal" pid_files "$2" || return 0
  unclaimed=$(pid_files_list "$2" | grep -Fxv -f "$step/before" -f "$step/claimed") || return 0
  # shellcheck disable=SC2034 # family_find reads them
  adopter=none own=
  family_find "$3"
  for number in $unclaimed; do
    case $family in *" $number "*) journal_claim_pid_files "$1" "$2" "$number" ;; *) echo "$number" ;; esac
  done
}

undo_pid_files() {
  journal_is_of_this_boot "${journal%/*}" && IFS= read -r destination <"$step/destination" || return 0
  # The command itself may have ended before anyone looked.
  { cut -d' ' -f1 "${journal%/*}/command/stat"; cat "$step/claimed"; } 2>/dev/null | grep -Fxv -f "$step/before" |
    while read -r number; do
      file=${1%\**}$number${1#*\*}
      # shellcheck disable=SC3067 # every shell that Sonde runs in has -O
      if [ ! -f "$file" ] || [ -L "$file" ] || [ ! -O "$file" ]; then continue; fi
      { mkdir -p "$destination" && mv -f "$file" "$destination/"; } || rm -f "$file" || exit
    done
}
