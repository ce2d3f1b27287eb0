# shellcheck shell=sh
# The device's half of recording PyPTO.

# pypto_list WORK: prints the path of each file in the ranks' folders, from "./" to a NUL.
pypto_list() {
  [ ! -d "$1" ] || (cd "$1" && find . -type f -print0)
}

# pypto_start WORK: makes the folder, and a file beside it whose time is the run's start.
pypto_start() {
  mkdir -p "$1" && : >"$1.began"
}

# pypto_gather WORK: copies what PyPTO 3 has recorded since then into WORK. Its output folder is also its cache
# of compiled programs, and so is left where the user has it.
pypto_gather() {
  for pypto_base in "${PYPTO_PROG_BUILD_DIR:-build_output}" outputs; do
    [ -d "$pypto_base" ] || continue
    find "$pypto_base/." -type f -newer "$1.began" \( -name '*_swimlane_records.json' -o -name l2_perf_records.json \) \
      -exec sh -c '
        to=$1/$(dirname "${3#"$2"/./}")
        mkdir -p "$to" || exit
        for file in "$3" "${3%/*}"/deps.json "${3%/*}"/name_map*.json; do
          [ ! -f "$file" ] || cp "$file" "$to" || exit
        done' sh "$1" "$pypto_base" {} ';' || return
  done
}
