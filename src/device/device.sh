# shellcheck shell=sh
# Functions that run on the device, in any POSIX shell. Every call can use them.
export LC_ALL=C
umask 077

# Prints the model, system, kernel, architecture and boot id, one to a line.
device_describe() {
  model=$({ cat /sys/firmware/devicetree/base/model || cat /sys/class/dmi/id/product_name; } 2>/dev/null |
    tr -d '\000\n')
  system=$(sed -n 's/^PRETTY_NAME=//p' /etc/os-release 2>/dev/null | tr -d '"\n')
  printf '%s\n' "$model" "$system" "$(uname -r)" "$(uname -m)" "$(cat /proc/sys/kernel/random/boot_id 2>/dev/null)"
}

# Prints the path of a new private folder. /tmp is often memory, and does not outlast a reboot.
device_make_folder() {
  root=${SONDE_RUN_ROOT:-/var/tmp}
  case $root in /*) ;; *) root=$PWD/$root ;; esac
  made=$(mktemp -d "$root/sonde-XXXXXXXXXX") && printf %s "$made"
}

# device_is_full FOLDER
device_is_full() {
  df -Pk "$1" | { read -r _ && read -r _ _ _ free _ && [ "$free" -lt 1024 ]; }
}

# device_copy_vdso FILE: the vDSO is in no file, but every process has the same one.
device_copy_vdso() {
  while read -r range rest; do
    case $rest in *'[vdso]') break ;; esac
  done <"/proc/$$/maps"
  [ -n "$range" ] || return
  first=$((0x${range%-*} / 4096)) end=$((0x${range#*-} / 4096))
  # The shell opens its own memory, which dd might not be allowed to.
  exec 3<"/proc/$$/mem"
  dd bs=4096 skip="$first" count="$((end - first))" of="$1" <&3
}

# process_identify FILE: sets $pid and $started from /proc/PID/stat or a copy. Fails for a zombie.
process_identify() {
  { read -r line <"$1"; } 2>/dev/null || return
  # shellcheck disable=SC2086 # the fields after the name are plain words
  set -- ${line##*) }
  pid=${line%% *} started=${20}
  [ "$1" != Z ]
}

# process_lives FILE: whether the process whose stat was copied there still runs, and not another with its pid.
process_lives() {
  process_identify "$1" && expected=$started && process_identify "/proc/$pid/stat" && [ "$started" = "$expected" ]
}

# process_signal FILE SIGNAL
process_signal() {
  if process_lives "$1"; then kill "-$2" "$pid" || :; fi
}
