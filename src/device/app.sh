# shellcheck shell=sh
# shellcheck disable=SC2154,SC2034 # variables are shared with journal.sh and values.sh
# shellcheck disable=SC2016 # inner shells expand what is in single quotes
# The journal's steps for a debuggable Android application, whose storage only run-as can enter. Bytes go in and out
# through pipes, since neither side may open the other's files.

# shellcheck disable=SC3040 # Android's shell has it
app_fail_with_pipes() { set -o pipefail; }

# app_read KIND KEY: sets $value. The key is "PACKAGE NAME", or for the application itself only the package.
app_read() {
  value=absent
  [ "$1" != app_file ] ||
    value=$(run-as "${2%% *}" sh -c 'if [ -e "$0" ] || [ -L "$0" ]; then echo =; else echo absent; fi' "${2#* }")
}

app_is_gone() {
  case $(run-as "$1" true 2>&1) in *"unknown package"*) ;; *) return 1 ;; esac
  echo "app_uninstalled $1 was uninstalled meanwhile, with its files"
}

# Renaming keeps the original's mode, times and label.
app_name_aside() {
  aside=${journal%/*}
  aside=$1.${aside##*/}
}

app_replace_file() {
  journal_claim app_file "$1 $2" && value_load "$step/original" && app_name_aside "$2" || return
  [ "$stored" = absent ] ||
    run-as "$1" sh -c '[ -e "$1" ] || [ -L "$1" ] || mv "$0" "$1"' "$2" "$aside" || return
  # shellcheck disable=SC2002 # it must be a pipe
  (app_fail_with_pipes && cat "$3" | run-as "$1" sh -c 'cat >"$0" && chmod 700 "$0"' "$2")
}

# journal_put_app_file RUN PACKAGE NAME FILE: copies FILE into the application's folder.
journal_put_app_file() { journal_locked "$1" app_replace_file "$2" "$3" "$4"; }

undo_app_file() {
  value_load "$step/original" || return 0
  app_is_gone "${1%% *}" && return
  app_name_aside "${1#* }"
  if [ "$stored" = absent ]; then
    run-as "${1%% *}" rm -f "${1#* }"
  else
    run-as "${1%% *}" sh -c 'if [ -e "$1" ] || [ -L "$1" ]; then rm -f "$0" && mv "$1" "$0"; fi' "${1#* }" "$aside"
  fi
}

app_fill_folder() {
  journal_claim app_folder "$1 $2" && value_store "$step/results" "$4" && run-as "$1" mkdir -p "$2" || return
  (app_fail_with_pipes && tar -cf - -C "$3" . | run-as "$1" tar -xof - -C "$2")
}

# journal_put_app_folder RUN PACKAGE NAME FOLDER RESULTS: copies FOLDER to a new one in the application's. Undoing
# saves its subfolder `results` as RESULTS before it removes it.
journal_put_app_folder() { journal_locked "$1" app_fill_folder "$2" "$3" "$4" "$5"; }

app_save_results() {
  value_load "$step/results" && [ ! -d "$stored" ] || return 0
  found=$(run-as "${1%% *}" sh -c '[ ! -d "$0/results" ] || echo yes' "${1#* }") || return
  [ -n "$found" ] || return 0
  rm -rf "$stored.new" && mkdir -p "$stored.new" &&
    (app_fail_with_pipes && run-as "${1%% *}" tar -cf - -C "${1#* }/results" . | tar -xof - -C "$stored.new") &&
    { find "$stored.new" -type f -exec fsync {} + || sync; } && mv "$stored.new" "$stored"
}

undo_app_folder() {
  value_load "$step/original" || return 0
  app_is_gone "${1%% *}" || { app_save_results "$1" && run-as "${1%% *}" rm -rf "${1#* }"; }
}

app_restart() {
  journal_claim app "$1" && am force-stop "$1" && shift && "$@"
}

# journal_restart_app RUN PACKAGE COMMAND...: stops the application, and runs COMMAND to start it. Undoing stops it.
journal_restart_app() {
  restarted_by=$1
  shift
  journal_locked "$restarted_by" app_restart "$@"
}

undo_app() {
  value_load "$step/original" && journal_is_of_this_boot "${journal%/*}" || return 0
  am force-stop "$1" >/dev/null
}
