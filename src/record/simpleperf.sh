# shellcheck shell=sh
# Drives simpleperf on the phone. Each attempt to start it has a folder under the source's, with what journal_spawn
# makes and `ready`, where simpleperf writes STARTED. Its data goes beside those folders.

# Prints its version, and Android's API level.
simpleperf_version() {
  command -v simpleperf >/dev/null || fail "simpleperf is not installed" || return
  simpleperf --version 2>&1 | sed -n 's/.*[Vv]ersion //p' | head -n 1 | grep . || echo unknown
  getprop ro.build.version.sdk
}

# simpleperf_app_state PACKAGE: prints "unknown", "stopped" or "running".
simpleperf_app_state() {
  if pidof "$1" >/dev/null || pgrep -f "^$1:" >/dev/null; then
    echo running
  elif pm path "$1" 2>/dev/null | grep -q '^package:'; then
    echo stopped
  else
    echo unknown
  fi
}

# simpleperf_watch RUN: what simpleperf changes and does not put back. Undoing goes in reverse, and perf_harden must
# come last, since init applies the limits when it is written.
simpleperf_watch() {
  for watched in security.perf_harden security.lower_kptr_restrict debug.perf_event_max_sample_rate \
    debug.perf_cpu_time_max_percent debug.perf_event_mlock_kb; do
    journal_watch "$1" property "$watched" || return
  done
  journal_watch "$1" file /data/local/tmp/tracepoint_events || return
  [ "$(id -u)" = 0 ] || return 0
  for watched in perf_event_paranoid perf_event_max_sample_rate perf_cpu_time_max_percent perf_event_mlock_kb \
    kptr_restrict; do
    [ ! -e "/proc/sys/kernel/$watched" ] || journal_watch "$1" sysctl "/proc/sys/kernel/$watched" || return
  done
}

# simpleperf_settle RUN: simpleperf lowers kptr_restrict for a moment at any time, so no one value of that is ours.
simpleperf_settle() {
  journal_settle "$1" || return
  # shellcheck disable=SC2154 # journal_find_step sets it
  if journal_find_step "$1/journal" property security.lower_kptr_restrict; then rm -f "$step/ours"; fi
  if journal_find_step "$1/journal" sysctl /proc/sys/kernel/kptr_restrict; then rm -f "$step/ours"; fi
}

# simpleperf_start RUN WORK ATTEMPT COMMAND...
simpleperf_start() {
  run=$1 attempt=$2/$3
  if [ ! -d "$attempt" ]; then
    mkdir -p "$2" && rm -f "$2/current" "$2/perf.data" && ln -s "$3" "$2/current" && mkdir "$attempt" || return
  fi
  shift 3
  # After SIGTERM it still reads the symbols of every binary that it met, which can take minutes.
  # shellcheck disable=SC2016 # the inner shell expands these
  journal_spawn "$run" "$attempt" 600 sh -c 'cd .. && exec "$@" 3>"$0/ready"' "$attempt" "$@"
}

# simpleperf_state WORK: prints "starting", "recording", or the status with which simpleperf ended.
simpleperf_state() {
  state=$(spawned_state "$1/current") || fail "$state" || return
  if [ "$state" != running ]; then
    echo "$state"
  elif [ -s "$1/current/ready" ]; then
    echo recording
  else
    echo starting
  fi
}

# simpleperf_signal WORK SIGNAL
simpleperf_signal() {
  process_signal "$1/current/stat" "$2"
}

# simpleperf_list WORK: prints the name of its data, if it wrote any.
simpleperf_list() {
  [ ! -s "$1/perf.data" ] || echo perf.data
}
