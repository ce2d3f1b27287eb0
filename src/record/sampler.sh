# shellcheck shell=sh
# What perf.sh and simpleperf.sh share. Each attempt to start the sampler has a folder under the source's, WORK, with
# what journal_spawn makes, and something in `ready` once it is recording. WORK has the data, and the link `current`.

# sampler_start SCRIPT RUN WORK ATTEMPT COMMAND...: SCRIPT runs in the attempt's folder, and gets COMMAND as "$@".
sampler_start() {
  script=$1 run=$2 attempt=$3/$4
  if [ ! -d "$attempt" ]; then
    mkdir -p "$3" && rm -f "$3/current" "$3/perf.data" && ln -s "$4" "$3/current" && mkdir "$attempt" || return
  fi
  shift 4
  # After SIGTERM both still finish their file, and may read every binary that they met, which can take minutes.
  journal_spawn "$run" "$attempt" 600 sh -c "$script" sh "$@"
}

# sampler_state WORK: prints "starting", "recording", or the status with which it ended; then the finished chunks.
sampler_state() {
  state=$(spawned_state "$1/current") || fail "$state" || return
  if [ "$state" != running ]; then
    echo "$state"
  elif [ -s "$1/current/ready" ]; then
    echo recording
  else
    echo starting
  fi
  sampler_list_chunks "$1"
}

# perf renames a chunk once it is whole.
sampler_list_chunks() {
  for chunk in "$1"/perf.data.[0-9]*; do [ ! -f "$chunk" ] || echo "${chunk##*/}"; done
}

# sampler_list_all WORK: once it has ended, the file that it was writing counts too.
sampler_list_all() {
  sampler_list_chunks "$1"
  [ ! -s "$1/perf.data" ] || echo perf.data
}

# sampler_signal WORK SIGNAL
sampler_signal() {
  process_signal "$1/current/stat" "$2"
}
