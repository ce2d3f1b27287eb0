# shellcheck shell=sh
# Drives perf on the device. Each attempt to start it has a folder under the source's, with what journal_spawn
# makes, perf's control FIFOs `ctl` and `ack`, and `ready` once it is recording. Its data goes beside those folders.

perf_version() {
  command -v perf >/dev/null || fail "perf is not installed" || return
  perf version
}

# perf_start RUN WORK ATTEMPT COMMAND...
perf_start() {
  run=$1 attempt=$2/$3
  if [ ! -d "$attempt" ]; then
    rm -f "$2/current" "$2/perf.data" && mkdir -p "$attempt" && mkfifo "$attempt/ctl" "$attempt/ack" &&
      ln -s "$3" "$2/current" || return
  fi
  shift 3
  # perf answers the ping from its main loop, after it has enabled the events. It finishes its file after SIGTERM,
  # which can take minutes.
  # shellcheck disable=SC2016 # the inner shell expands these
  journal_spawn "$run" "$attempt" 600 sh -c '
    exec 3<>ctl 4<>ack
    ({ echo ping >&3; read -r _ <&4; : >ready; } &) # not a child of perf, which stops when one ends
    cd .. && LC_ALL=C exec "$@" 3>&- 4>&-' sh "$@"
}

# perf_state WORK: prints "starting", "recording", or the status with which perf ended; then the finished chunks.
perf_state() {
  state=$(spawned_state "$1/current") || fail "$state" || return
  if [ "$state" != running ]; then
    echo "$state"
  elif [ -e "$1/current/ready" ]; then
    echo recording
  else
    echo starting
  fi
  perf_list_chunks "$1"
}

# perf renames a chunk once it is whole.
perf_list_chunks() {
  for chunk in "$1"/perf.data.[0-9]*; do [ ! -f "$chunk" ] || echo "${chunk##*/}"; done
}

# perf_list_all WORK: once perf has ended, the file that it was writing counts too.
perf_list_all() {
  perf_list_chunks "$1"
  [ ! -s "$1/perf.data" ] || echo perf.data
}

# perf_control WORK enable|stop. Opened for reading too, the FIFO does not block when perf is gone.
perf_control() {
  echo "$2" 1<>"$1/current/ctl"
}

# perf_signal WORK SIGNAL
perf_signal() {
  process_signal "$1/current/stat" "$2"
}
