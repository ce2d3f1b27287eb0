# shellcheck shell=sh
# shellcheck disable=SC2154 # the functions of device.sh and values.sh set variables
# The undo journal and its guard. The guard, the recording host and any other host all undo with this code.
# docs/recording/remote.md describes the folder RUN/journal. Every function here is safe to repeat.
# Others take a journal without a guard for abandoned. So it gets its name only once its guard runs, and loses the name
# before the guard is dismissed.

# A new kind of step needs no new version, since a kind that is not known is refused.
JOURNAL_VERSION=1

journal_sync() {
  if command -v fsync >/dev/null; then fsync "$@"; else sync "$@"; fi 2>/dev/null || sync
}

journal_holder_lives() {
  # shellcheck disable=SC2086 # three plain words
  set -- $1
  [ "$1" = "$(device_boot)" ] && process_identify "/proc/$2/stat" && [ "$started" = "$3" ]
}

# The lock is a link, which appears with its contents: the holder's boot id, pid and start time.
journal_lock() {
  process_identify /proc/self/stat && own="$(device_boot) $pid $started" || return
  refusals=0
  until ln -s "$own" "$journal/lock" 2>/dev/null; do
    [ -d "$journal" ] || return
    # A disk that is full or read-only must not keep anyone from undoing.
    holder=$(readlink "$journal/lock") || { [ $((refusals += 1)) -lt 10 ] && continue; } || return 0
    if journal_holder_lives "$holder"; then
      sleep 0.05
    elif [ "$(readlink "$journal/lock")" = "$holder" ]; then
      rm -f "$journal/lock"
    fi
  done
}

# journal_locked RUN FUNCTION ARGUMENT...
journal_locked() {
  journal=$1/journal
  shift
  journal_lock || fail "the journal is gone" || return
  "$@"
  set -- $?
  rm -f "$journal/lock"
  return "$1"
}

journal_is_of_this_boot() {
  { read -r written <"$1/journal/boot"; } 2>/dev/null && [ "$written" = "$(device_boot)" ]
}

journal_is_guarded() {
  journal_is_of_this_boot "$1" && process_lives "$1/journal/guard"
}

# A guard in another container cannot be found by its pid, so it is known by the file that it keeps touching.
journal_is_guarded_elsewhere() {
  journal_is_of_this_boot "$1" && [ "$(cat "$1/journal/namespace")" != "$(readlink /proc/self/ns/pid)" ] &&
    [ -n "$(find "$1/journal/pulse" -mmin -2)" ]
}

# journal_open RUN IDENTITY HOLDER LEASE OWNER LIBRARY: makes the run's folder and starts its guard. The guard
# watches the process OWNER if there is one, and otherwise a lease of LEASE seconds.
journal_open() {
  journal_is_guarded "$1" && return
  for tool in setsid mkfifo sha256sum; do command -v "$tool" >/dev/null || fail "$tool is not installed" || return; done
  { [ -d "$1" ] || mkdir -m 700 "$1"; } && mkdir -p "$1/opening.$$" && cd "$1/opening.$$" &&
    echo "$JOURNAL_VERSION" >version && device_boot >boot && uname -n >hostname && printf '%s\n' "$2" >identity &&
    printf '%s\n' "$3" >holder && echo 0 >lease && printf '%s\n"$@"\n' "$6" >library.sh &&
    { [ -z "$5" ] || cat "/proc/$5/stat" >owner; } || return
  setsid sh library.sh journal_guard "$1" "$4" </dev/null >guard.log 2>&1 &
  for pause in 0.002 0.005 0.01 0.02 0.05 0.1 0.5 1 2 5; do
    sleep "$pause"
    journal_is_guarded "$1" && return
  done
  fail "its guard did not start: $(cat guard.log)"
}

# The lease is counted in the guard's own sleeps, which stop while the device is suspended. The guard stays
# after the host has undone the run, since the host is then fetching its data.
journal_guard() {
  trap '' HUP PIPE
  readlink /proc/self/ns/pid >namespace
  cat "/proc/$$/stat" >guard && true >pulse && [ ! -e "$1/journal" ] && mv "$PWD" "$1/journal" && cd "$1/journal" || return
  seen=
  while [ -e version ]; do
    true >pulse
    read -r renewal <lease
    if [ "$renewal" != "$seen" ] || [ -e owner ]; then seen=$renewal left=$2; fi
    # A step that copies much keeps the host from renewing.
    if [ -L lock ] && journal_holder_lives "$(readlink lock)"; then left=$2; fi
    if [ $((left -= 1)) -lt 0 ] || { [ -e owner ] && ! process_lives owner; }; then
      journal_undo "$1"
      return
    fi
    sleep 1
  done
}

# Adding steps. journal_begin_step sets $step, and fails once the journal is closed.

journal_begin_step() {
  [ ! -e "$journal/closed" ] || fail "the device's guard has already ended this recording" || return
  set -- "$1" "$2" "$journal"/[0-9]*[0-9]
  [ -e "$3" ] || set -- "$1" "$2"
  step=$journal/$((1000 + $# - 2))
  rm -rf "$step.new" && mkdir "$step.new" && echo "$1" >"$step.new/kind" && printf '%s\n' "$2" >"$step.new/key"
}

# journal_find_step JOURNAL KIND KEY
journal_find_step() {
  for step in "$1"/[0-9]*[0-9]; do
    [ -e "$step/kind" ] && read -r kind <"$step/kind" && IFS= read -r key <"$step/key" &&
      [ "$kind" = "$2" ] && [ "$key" = "$3" ] && return
  done
  return 1
}

# Claiming first and looking second means that of two at once, at least one sees the other.
journal_check_others() {
  mine=$step
  for other in "${journal%/*/*}"/sonde-*/journal; do
    if [ "$other" != "$journal" ] && journal_find_step "$other" "$1" "$2" && [ ! -e "$step/undone" ] &&
      [ -d "$other" ]; then
      : >"$mine/undone"
      fail "the $1 $2 is held by $(cat "$other/holder")"
      return
    fi
  done
  step=$mine
}

journal_claim() {
  if journal_find_step "$journal" "$1" "$2" && [ ! -e "$journal/closed" ]; then
    [ -e "$step/original" ] && return
    rm -f "$step/undone"
  else
    journal_begin_step "$1" "$2" && mv "$step.new" "$step" || return
  fi
  journal_check_others "$1" "$2" || return
  if [ "$1" = file ]; then
    value=absent
    if [ -e "$2" ] || [ -L "$2" ]; then cp -Rp "$2" "$step/copy" && journal_sync "$step/copy" && value="=" || return; fi
  elif [ "$1" = output ]; then
    value=absent
  else
    case $1 in app*) app_read "$1" "$2" ;; *) value_read "$1" "$2" ;; esac || fail "cannot read the $1 $2" || return
  fi
  journal_sync "$step/kind" "$step/key" "$journal"/version "$journal"/boot "$journal"/identity "$journal"/holder \
    "$journal" "${journal%/*}" "${journal%/*/*}" && value_store "$step/original" "$value"
}

journal_change() {
  journal_claim "$1" "$2" && value_store "$step/ours" "$3" || return
  value_write "$@" || fail "the device does not take the $1 $2"
}

journal_read_ours() {
  for step in "$journal"/[0-9]*[0-9]; do
    if [ ! -e "$step/original" ] || [ -e "$step/ours" ]; then continue; fi
    read -r kind <"$step/kind" && IFS= read -r key <"$step/key" || return
    case $kind in file | output | app*) continue ;; esac
    value_read "$kind" "$key" && value_store "$step/ours" "$value" || return
  done
}

# journal_watch RUN KIND KEY: remembers a value or a file that something else is about to change.
journal_watch() { journal_locked "$1" journal_claim "$2" "$3"; }
# journal_settle RUN: takes the watched values, as they are now, for ours.
journal_settle() { journal_locked "$1" journal_read_ours; }
# journal_set RUN KIND KEY TEXT
journal_set() { journal_locked "$1" journal_change "$2" "$3" "=$4"; }

journal_add_process() {
  journal_find_step "$journal" process "$1" && return
  journal_begin_step process "$1" && echo "$2" >"$step.new/patience" && mv "$step.new" "$step"
}

# journal_adopt RUN FOLDER PATIENCE PID: takes charge of a command that the host started itself, with its family.
journal_adopt() {
  mkdir -p "$2" && : >"$2/family" && cat "/proc/$4/stat" >"$2/stat" || return
  journal_locked "$1" journal_add_process "$2" "$3"
}

# journal_prepare_spawn RUN FOLDER PATIENCE: goes into FOLDER.
journal_prepare_spawn() {
  mkdir -p "$2" && journal_locked "$1" journal_add_process "$2" "$3" && cd "$2" && : >running && : >>log
}

# journal_spawn RUN FOLDER PATIENCE COMMAND...: runs COMMAND in FOLDER, in a session of its own, where neither a
# terminal nor a lost connection reaches it. Undoing sends it SIGTERM, and SIGKILL after PATIENCE seconds.
# FOLDER gets `log`, `stat` (a copy of its /proc/PID/stat), and `rc.N` once it has ended with status N: that is a
# rename, which works even on a full disk. Just before that, `ended` gets the time.
journal_spawn() {
  [ ! -e "$2/tender" ] || return 0
  journal_prepare_spawn "$1" "$2" "$3" || return
  shift 3
  setsid sh "$journal/library.sh" journal_tend "$journal" "$@" </dev/null >>log 2>&1 &
}

# journal_tend JOURNAL COMMAND...: waits for a spawned command, and then ends whatever that left behind. Where
# its folder has the file `family`, that is for the host to decide, or for undoing.
journal_tend() {
  # A script that was cut short is repeated, and only one of the two may get past this.
  (set -C && cat "/proc/$$/stat" >tender) 2>/dev/null || [ ! -s tender ] || return
  # It shows itself before it looks for `closed`, and undoing does the opposite, so one of them sees the other.
  # shellcheck disable=SC2016 # the inner shell expands these
  setsid sh -c 'cat "/proc/$$/stat" >stat && [ ! -e "$0/closed" ] && exec "$@"' "$@"
  set -- $?
  device_stamp ended
  mv running "rc.$1"
  [ ! -e family ] && read -r group _ <stat && group_signal "$group" TERM || return
  for pause in 0.01 0.02 0.05 0.1 0.3 0.5 1 1; do
    sleep "$pause"
    group_lives "$group" || return
  done
  group_signal "$group" KILL
}

# journal_release RUN FOLDER: lets a process outlive the recording.
journal_release() {
  if journal_find_step "$1/journal" process "$2"; then : >"$step/undone"; fi
}

spawned_status() {
  set -- "$1"/rc.*
  [ -e "$1" ] && echo "${1##*/rc.}"
}

# spawned_state FOLDER: prints "running", or the status with which it ended.
spawned_state() {
  # In this order, since `running` may become the status between the two.
  [ -e "$1/running" ] || { spawned_status "$1" || fail "$1 is gone"; return; }
  if [ ! -s "$1/stat" ] || process_lives "$1/stat"; then echo running && return; fi
  # The status follows at once, unless its shell was killed with it.
  for pause in 0.01 0.1 1 3; do
    sleep "$pause"
    spawned_status "$1" && return
  done
  mv "$1/running" "$1/rc.137" && spawned_status "$1"
}

# Undoing. Each line of output is "CODE MESSAGE", where the code `failed` means that a step is still to do.

undo_process() {
  journal_is_of_this_boot "${journal%/*}" || return 0
  read -r patience <"$step/patience"
  if [ -e "$1/family" ]; then
    family_end "$1" "$patience"
  else
    process_signal "$1/stat" TERM
    process_signal "$1/stat" CONT
    process_await_end "$1/stat" "$patience" || process_signal "$1/stat" KILL
  fi
  process_await_end "$1/stat" 10 && process_await_end "$1/tender" 30
}

undo_file() {
  value_load "$step/original" || return 0
  rm -rf "$1" && { [ "$stored" = absent ] || cp -Rp "$step/copy" "$1"; }
}

undo_value() {
  value_load "$step/original" || return 0
  original=$stored
  value_read "$1" "$2" || return
  if value_is "$1" "$original"; then
    :
  elif value_load "$step/ours" && [ "$value" != "$stored" ]; then
    echo "value_changed_meanwhile the $1 $2 has been changed by someone else, and was left as it is now"
    return
  else
    value_write "$1" "$2" "$original" || return
  fi
  [ "$value" = "$original" ] || echo "property_left_empty Android cannot delete a property, so $2 is now empty"
}

journal_undo_steps() {
  : >"$journal/closed" || :
  steps=
  for step in "$journal"/[0-9]*[0-9]; do [ ! -e "$step/kind" ] || steps="${step##*/} $steps"; done
  for number in $steps; do
    step=$journal/$number
    if [ ! -e "$step/undone" ]; then
      read -r kind <"$step/kind" && IFS= read -r key <"$step/key"
      case $kind in
      process | file | output | pid_files | app | app_file | app_folder) set -- "undo_$kind" ;;
      setting | property | sysctl) set -- undo_value "$kind" ;;
      *) echo "failed step $number is of the unknown kind '$kind', which needs a newer Sonde" && continue ;;
      esac
      # What the guard found is kept for whoever comes next.
      if said=$("$@" "$key"); then
        printf '%s' "${said:+$said$newline}" | cat >"$step/undone"
      else
        echo "failed the $kind $key could not be put back"
        continue
      fi
    fi
    cat "$step/undone"
  done 2>/dev/null
  return 0
}

# journal_undo RUN: in reverse, trying every step. Keeps the run's data.
journal_undo() {
  [ -s "$1/journal/version" ] || return 0
  # A journal that goes meanwhile has been undone by whoever removed it.
  { read -r version <"$1/journal/version"; } 2>/dev/null || [ -d "$1/journal" ] || return 0
  [ "$version" -le "$JOURNAL_VERSION" ] ||
    fail "$1 has a journal of version $version, and this Sonde reads up to $JOURNAL_VERSION; use a newer Sonde" || return
  journal_locked "$1" journal_undo_steps || [ ! -d "$1/journal" ]
}

# journal_dismiss RUN: ends the guard, with the sleep that it waits for.
journal_dismiss() {
  journal_is_guarded "$1" || return 0
  group_signal "$pid" KILL
  process_await_end "$1/journal/guard" 5
}

# Takes the journal out of sight in one move, and then ends its guard.
journal_retire() {
  guard=
  ! journal_is_guarded "$1" || guard=$pid
  mv "$1/journal" "$1/retired"
  [ -z "$guard" ] || { group_signal "$guard" KILL; process_await_end "$1/retired/guard" 5; }
}

# journal_remove RUN: the journal goes last, so that a removal cut short can still be found.
journal_remove() {
  for entry in "$1"/*; do [ "$entry" = "$1/journal" ] || rm -rf "$entry"; done
  journal=$1/journal
  if journal_lock; then journal_retire "$1" || return; fi
  rm -rf "$1" || { sleep 0.2 && rm -rf "$1"; }
}

# journal_list ROOT IDENTITY: prints this user's runs, three lines each: "guarded" or "abandoned", the folder, the holder.
# A run made on another device, as in a shared folder, is "foreign". ChromeOS makes itself a new machine id every few
# hours, so the host name must differ too.
journal_list() {
  for run in "$1"/sonde-*; do
    # shellcheck disable=SC3067 # every shell that Sonde runs in has -O
    if [ ! -d "$run/journal" ] || [ ! -O "$run" ] || [ -L "$run" ]; then continue; fi
    state=abandoned
    if journal_is_guarded "$run" || journal_is_guarded_elsewhere "$run"; then state=guarded; fi
    [ ! -s "$run/journal/identity" ] || [ "$(cat "$run/journal/identity")" = "$2" ] ||
      [ "$(cat "$run/journal/hostname")" = "$(uname -n)" ] || state=foreign
    holder=$(head -n 1 "$run/journal/holder")
    # It may have ended meanwhile.
    [ ! -d "$run/journal" ] || printf '%s\n' "$state" "$run" "$holder"
  done 2>/dev/null
}

# journal_contents RUN: prints the boot in which the run was made, and then the folders that it holds.
journal_contents() {
  head -n 1 "$1/journal/boot" 2>/dev/null | grep . || echo unknown
  for entry in "$1"/*/; do [ ! -d "$entry" ] || basename "$entry"; done
}
