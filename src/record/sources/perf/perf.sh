# shellcheck shell=sh
# Drives perf on the device, with sampler.sh. perf is controlled through the FIFOs `ctl` and `ack`, in the folder that
# the file WORK/fifos names, from WORK.

perf_version() {
  command -v perf >/dev/null || fail "perf is not installed" || return
  perf version
}

# perf_place_fifos RUN WORK
perf_place_fifos() {
  [ ! -s "$2/fifos" ] || return 0
  mkdir -p "$2" || return
  if device_allows_fifos "$2"; then
    echo current >"$2/fifos"
    return
  fi
  root=$(device_find_fifo_root) || fail "no folder allows FIFOs: neither ${1%/*}, nor /run, /tmp or /dev/shm" || return
  fifos=$root/${1##*/}.fifos
  journal_watch "$1" file "$fifos" && rm -rf "$fifos" && mkdir -m 700 "$fifos" && echo "$fifos" >"$2/fifos"
}

# perf_start RUN WORK ATTEMPT COMMAND...: perf answers the ping from its main loop, after it has enabled the events.
perf_start() {
  perf_place_fifos "$1" "$2" || return
  # shellcheck disable=SC2016 # the inner shell expands these
  sampler_start '
    cd .. && read -r fifos <fifos && rm -f "$fifos/ctl" "$fifos/ack" && mkfifo "$fifos/ctl" "$fifos/ack" &&
      exec 3<>"$fifos/ctl" 4<>"$fifos/ack" || exit
    (cd current && { echo ping >&3; read -r _ <&4; echo >ready; } &) # not a child of perf, which stops when one ends
    LC_ALL=C exec "$@" "--control=fifo:$fifos/ctl,$fifos/ack" 3>&- 4>&-' "$@"
}

# The mark tells whoever fetches the data, `sonde restore` too, that its copies of stacks are not to be kept.
perf_mark_for_unwinding() {
  mkdir -p "$1" && : >"$1/unwind"
}

# perf_switches_poll [PID,...]: prints lines that end in counts of context switches, for the whole machine or for each
# thread of those processes and their descendants.
perf_switches_poll() {
  [ $# != 0 ] || { grep '^ctxt' /proc/stat || :; return; }
  members=",$1," table=$(process_table) grown=yes
  while [ -n "$grown" ]; do
    grown=
    for entry in $table; do
      parent=${entry#*:}
      case $members in *",${entry%%:*},"*) ;; *",${parent%:*},"*) members="$members${entry%%:*}," grown=yes ;; esac
    done
  done
  IFS=,
  for member in ${members#,}; do grep -hs ctxt_switches "/proc/$member"/task/*/status; done
  return 0
}

# perf_commands_poll WORK PID,...: for each of those processes and their descendants that runs another program than at
# the last call, prints three lines: its pid and name, its arguments, and its environment, with tabs between the words.
# Only new ones cost a fork.
perf_commands_poll() {
  list=$1/listed listed='' now='' IFS=', '
  [ ! -e "$list" ] || read -r listed <"$list"
  # shellcheck disable=SC2086 # plain numbers
  set -- $2
  while [ $# != 0 ]; do
    pid=$1
    shift
    IFS= read -r name <"/proc/$pid/comm" || continue
    for task in "/proc/$pid"/task/*; do
      children=
      read -r children <"$task/children"
      # shellcheck disable=SC2086 # plain numbers
      [ -z "$children" ] || set -- "$@" $children
    done
    now="$now|$pid:$name|"
    case $listed in *"|$pid:$name|"*) continue ;; esac
    printf '%s\t%s\n' "$pid" "$name"
    for part in cmdline environ; do
      tr '\000\n\t' '\t  ' <"/proc/$pid/$part"
      echo
    done
  done
  printf '%s\n' "$now" >"$list"
  return 0
} 2>/dev/null

# perf_node_options ASKED FLAGS COMMAND...: prints NODE_OPTIONS with FLAGS added, if COMMAND seems to run Node.js or
# ASKED is "yes". Prints nothing if the user has asked for a map already, or if node would refuse to start.
perf_node_options() {
  asked=$1 options="${NODE_OPTIONS:+$NODE_OPTIONS }$2"
  shift 2
  case "${NODE_OPTIONS:-} $*" in *perf-basic-prof* | *perf_basic_prof*) return 0 ;; esac
  program=$(command -v -- "$1")
  [ "$asked" = yes ] || {
    printf '%s\n' "$@"
    [ ! -f "$program" ] || [ "$(head -c 2 "$program")" != '#!' ] || head -c 4096 "$program"
  } | grep -Eaq "(^|[^[:alnum:]_.-])(node|nodejs|npm|npx|yarn|pnpm)(\$|[[:space:];\"'])" || return 0
  case ${program##*/} in node | nodejs) ;; *) program=$(command -v node) ;; esac
  [ -z "$program" ] || NODE_OPTIONS=$options "$program" --version >/dev/null || return 0
  printf %s "$options"
} 2>/dev/null

# perf_control WORK COMMAND, such as enable or stop. Opened for reading too, the FIFO does not block when perf is gone.
perf_control() {
  cd "$1" && read -r folder <fifos || return
  [ ! -p "$folder/ctl" ] || echo "$2" 1<>"$folder/ctl"
}

# perf names a chunk by the hundredth of a second, so a last one that ends just after a rotation replaces the one before.
# perf_hold_chunks WORK: keeps links to those that it could. The open file comes first, since it may become a chunk.
perf_hold_chunks() {
  cd "$1" && mkdir -p held || return 0
  ln perf.data held/open
  # shellcheck disable=SC3013 # every shell that Sonde runs in has -ef
  for chunk in perf.data.[0-9]*; do [ "$chunk" -ef held/open ] || ln "$chunk" held/; done
  return 0
} 2>/dev/null

# perf_rescue_chunk WORK: once perf has ended, and before any more is fetched.
perf_rescue_chunk() {
  cd "$1" || return
  for last in perf.data.[0-9]*; do :; done
  for held in held/*; do
    if [ -e "$last" ] && [ "$(stat -c %h "$held" 2>/dev/null)" = 1 ]; then mv "$last" "${last}1" && mv "$held" "$last"; fi
  done
  rm -rf held
}
