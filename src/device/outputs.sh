# shellcheck shell=sh
# shellcheck disable=SC2154 # variables are shared with journal.sh and values.sh
# The journal's step for a file that the command writes at a path which Sonde cannot choose. The path is cleared
# first, so whatever is there afterwards is this run's. Undoing moves that into the run's folder.

# Sets $aside and $marker. Both are beside the file: renaming keeps the original's inode, mode and times, and the
# marker is seen by other users, and by other machines that share the folder.
output_name_neighbours() {
  run_name=${journal%/*}
  run_name=${run_name##*/}
  aside=${1%/*}/.${1##*/}.$run_name marker=${1%/*}/.${1##*/}.sonde
}

output_marker_is_ours() {
  { read -r marked_by _ <"$marker"; } 2>/dev/null && [ "$marked_by" = "$run_name" ]
}

output_mark() {
  output_marker_is_ours && return
  (set -C && echo "$run_name $(head -n 1 "$journal/holder")" >"$marker") 2>/dev/null && return
  if { read -r _ other <"$marker"; } 2>/dev/null; then
    fail "the output $1 is held by $other, according to $marker"
  else
    [ -s "$marker" ] || rm -f "$marker"
    fail "cannot write in ${1%/*}/"
  fi
}

output_clear() {
  journal_claim output "$1" && output_name_neighbours "$1" || return
  [ ! -e "$step/results" ] || return 0
  [ ! -d "${1%/*}/" ] || output_mark "$1" || return
  if [ -e "$1" ] || [ -L "$1" ]; then mv "$1" "$aside" && journal_sync "${1%/*}/" || return; fi
  echo "$3" >"$step/library" && value_store "$step/results" "$2"
}

# journal_expect_output RUN PATH DESTINATION LIBRARY: call it before the command is launched, so that undoing ends that
# first. The command must get SONDE_RUN=RUN, by which its descendants are known. Those with LIBRARY loaded may write.
journal_expect_output() { journal_locked "$1" output_clear "$2" "$3" "$4"; }

# A writer that outlived the command would write into the earlier file once that is back. It may be exiting already.
output_end_writers() {
  read -r library <"$step/library" || return 0
  grep -lsF "SONDE_RUN=${journal%/*}" /proc/[0-9]*/environ | while read -r environment; do
    process=${environment%/*} writer=$step/writer
    { cat "$process/stat" >"$writer" && grep -qF "$library" "$process/maps"; } || continue
    process_await_end "$writer" 2 && continue
    echo "writer_ended process ${process##*/} still had $library loaded after the command had ended, and was ended too"
    process_signal "$writer" TERM
    process_await_end "$writer" 3 || { process_signal "$writer" KILL && process_await_end "$writer" 10; }
  done
}

# output_collect PATH DESTINATION: the data is whole in one of the two at every moment.
output_collect() {
  [ -f "$1" ] || return 0
  partial=${2%/*}/.partial
  rm -f "$partial" "$2" && { { [ ! -L "$1" ] && ln "$1" "$partial"; } || cp "$1" "$partial"; } &&
    mv "$partial" "$2" && journal_sync "$2" "${2%/*}" && rm -f "$1"
}

# `results` is there for exactly as long as the file at the path is this run's.
undo_output() {
  output_name_neighbours "$1"
  if value_load "$step/results"; then
    output_end_writers
    output_collect "$1" "$stored" && rm "$step/results" && journal_sync "$step" || return
  fi
  if [ -e "$aside" ] || [ -L "$aside" ]; then mv -f "$aside" "$1" || return; fi
  ! output_marker_is_ours || rm -f "$marker"
}

# journal_check_outputs RUN: fails while undoing has yet to collect one.
journal_check_outputs() {
  for step in "$1"/journal/[0-9]*[0-9]; do
    [ ! -e "$step/results" ] || [ "$(cat "$step/kind")" != output ] ||
      fail "$(cat "$step/key") could not be moved to $1" || return
  done
}
