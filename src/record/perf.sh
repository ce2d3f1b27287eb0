# shellcheck shell=sh
# Drives perf on the device. A run's folder holds:
#   ctl, ack  perf's control FIFOs
#   stat      a copy of perf's /proc/PID/stat: its exact pid and start time
#   ready     appears once perf is recording
#   rc.N      appears once perf has ended with status N. A rename works even on a full disk
#   log, perf.data

perf_version() {
  command -v perf >/dev/null || {
    echo "perf is not installed"
    return 1
  }
  perf version
}

# perf_start FOLDER OWNER COMMAND...: runs perf in a session of its own, where neither the terminal nor a
# lost connection reaches it. It stops if the process OWNER goes away.
perf_start() {
  rm -rf "$1" && mkdir "$1" && cd "$1" && mkfifo ctl ack && : >running && : >log || return
  shift
  command -v setsid >/dev/null || {
    echo "setsid is not installed"
    return 1
  }
  # shellcheck disable=SC2016 # the inner shells expand these
  setsid sh -c '
    owner=$1; shift
    exec 3<>ctl 4<>ack
    # perf answers from its main loop, after it has enabled the events.
    { echo ping >&3; read -r _ <&4; : >ready; } &
    # The folder under /proc stays with that process even if its pid is used again.
    {
      cd "/proc/$owner" && while grep -q "^State:.[^ZX]" status; do sleep 1; done
      echo stop >&3
    } 2>/dev/null &
    sh -c "cat /proc/\$\$/stat >stat && exec \"\$@\"" sh "$@" 3>&- 4>&-
    mv running "rc.$?"
    kill -TERM 0 # the two helpers above: nothing else is in this new process group
  ' sh "$@" </dev/null >log 2>&1 &
}

perf_print_status() {
  set -- rc.*
  [ -e "$1" ] && echo "${1#rc.}"
}

# perf_state FOLDER: prints "starting", "recording", or the status with which perf ended.
perf_state() {
  cd "$1" || return
  perf_print_status && return
  if [ ! -e ready ]; then
    echo starting
  elif process_lives stat; then
    echo recording
  else
    # The status follows at once, unless perf's shell was killed with it.
    for pause in 0.01 0.1 1 3; do
      sleep "$pause"
      perf_print_status && return
    done
    mv running rc.137 && perf_print_status
  fi
}

# perf_stop FOLDER. Opened for reading too, the FIFO does not block when perf is gone.
perf_stop() {
  echo stop 1<>"$1/ctl"
}

# perf_signal FOLDER SIGNAL
perf_signal() {
  process_signal "$1/stat" "$2"
}
