# shellcheck shell=sh
# shellcheck disable=SC2154 # process_lives sets $pid
# The device's half of recording a Python framework. sonde_recorder.py describes the files in the source's folder.

# python_install WORK [NAME TEXT]...: writes the files, and prints the PYTHONPATH that Sonde adds to.
python_install() {
  case $1 in *:*) fail "PYTHONPATH cannot name $1, which has a colon; set SONDE_RUN_ROOT" || return ;; esac
  mkdir -p "$1/hook" && cd "$1" && shift || return
  while [ $# -gt 0 ]; do
    printf %s "$2" >"$1" && shift 2 || return
  done
  printf %s "${PYTHONPATH-}"
}

# python_tell WORK begin|end
python_tell() {
  : >"$1/$2"
}

# python_list WORK: prints "present" or "absent", and then for each process its pid, whether it lives, and its state.
python_list() {
  if [ -e "$1/present" ]; then echo present; else echo absent; fi
  for state in "$1"/*.state; do
    [ -e "$state" ] || continue
    # A state that is read after the death is the last one.
    life=dead name=${state##*/}
    ! process_lives "${state%.state}.stat" || life=alive
    IFS= read -r line <"$state" && printf '%s\t%s\t%s\n' "${name%.state}" "$life" "$line"
  done
}

# python_check PACKAGE: finds it without importing it, which takes seconds and may set a device up.
python_check() {
  for python in python python3 ''; do
    ! command -v "$python" >/dev/null || break
  done
  if [ -z "$python" ]; then
    finding "$1" "no python is on the path, which --with $1 needs"
  elif version=$("$python" -c 'import importlib.metadata as m, sys; print(m.version(sys.argv[1]))' "$1" 2>/dev/null); then
    finding "$1" "version $version, for $(command -v "$python")"
  else
    finding "$1" "not installed for $(command -v "$python"); --with $1 works with any Python that has it"
  fi
}
