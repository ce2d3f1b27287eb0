# shellcheck shell=sh
# What `sonde doctor`, and a recording that was refused, ask about perf's and simpleperf's rights.
# Nothing here may change the device.

# has_capability BIT: in pieces of 16 bits, since a shell may count in 32.
has_capability() {
  mask=$(sed -n 's/^CapEff:[[:space:]]*//p' /proc/self/status) bit=$1
  while [ "$bit" -ge 16 ]; do mask=${mask%????} bit=$((bit - 16)); done
  [ $((0x0${mask#"${mask%????}"} >> bit & 1)) = 1 ]
}

# CAP_SYS_ADMIN or CAP_PERFMON. Those of a user namespace, as in a rootless container, do not count.
perf_is_privileged() {
  { has_capability 21 || has_capability 38; } &&
    { [ ! -e /proc/self/uid_map ] || grep -q ' 4294967295$' /proc/self/uid_map; }
}

# perf_fix_refusal ENOUGH SUGGESTED [REMARK]: prints what would lift a refusal. The setting is at fault only if it is
# above ENOUGH, which is empty where no level would do. REMARK is said of having privilege.
perf_fix_refusal() {
  if perf_is_privileged; then
    echo "this user has the rights, so a seccomp filter, a security module or kernel lockdown is in the way:" \
      "allow perf_event_open there"
    return
  fi
  if [ -n "$1" ] && [ "$(cat /proc/sys/kernel/perf_event_paranoid 2>/dev/null || echo "$1")" -gt "$1" ]; then
    printf %s "allow it until the next boot with \`sudo sysctl kernel.perf_event_paranoid=$2\`, or "
  fi
  if [ "$(id -u)" = 0 ]; then
    echo "give this container or service the host's CAP_PERFMON (docker run --cap-add PERFMON)${3:-}"
  else
    echo "record as root${3:-}; a container needs CAP_PERFMON"
  fi
}

# Prints "kernel" or "user", for what may be sampled, and then the number of processors that may be used.
perf_limits() {
  if perf_is_privileged || [ "$(cat /proc/sys/kernel/perf_event_paranoid)" -le 1 ]; then echo kernel; else echo user; fi
  (unset OMP_NUM_THREADS OMP_THREAD_LIMIT && nproc) || :
} 2>/dev/null

perf_check_rights() {
  allow="until the next boot, sudo sysctl kernel.perf_event_paranoid"
  if ! level=$(cat /proc/sys/kernel/perf_event_paranoid 2>/dev/null); then
    finding sampling "the kernel has no perf events" "use a kernel built with CONFIG_PERF_EVENTS"
  elif [ "$level" -le 0 ] || perf_is_privileged; then
    finding sampling "everything, on all CPUs (perf_event_paranoid is $level)"
  elif [ "$level" = 1 ]; then
    finding sampling "only this user's processes (perf_event_paranoid is 1)" "for --all-cpus: $allow=0"
  elif [ "$level" = 2 ]; then
    finding sampling "only this user's processes, without the kernel (perf_event_paranoid is 2)" \
      "$allow=1, or 0 for --all-cpus"
  else
    finding sampling "nothing, on kernels that know this level (perf_event_paranoid is $level)" \
      "$allow=1, or 0 for --all-cpus"
  fi
}

perf_check_kernel_symbols() {
  level=$(cat /proc/sys/kernel/kptr_restrict 2>/dev/null)
  if head -n 2000 /proc/kallsyms 2>/dev/null | grep -q '^0*[1-9a-f][0-9a-f]* '; then
    finding "kernel symbols" "readable (kptr_restrict is ${level:-unknown})"
  else
    finding "kernel symbols" "hidden, so kernel functions have no names (kptr_restrict is ${level:-unknown})" \
      "sudo sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1"
  fi
}

# Counting is the only sure test, since containers and hypervisors have rules of their own.
perf_check_cycles() {
  answer=$(LC_ALL=C perf stat -x, -e cycles:u -- true 2>&1)
  case $answer in
  [0-9]*cycles* | *"
"[0-9]*cycles*) finding cycles "can be counted" ;;
  *"Access to performance"* | *"o permission"* | *"not have permission"*)
    finding cycles "perf is not allowed to count them" "$(perf_fix_refusal 2 1)" ;;
  *"<not "* | *"not supported"* | *"No supported events"* | *"event syntax error"*)
    finding cycles "cannot be counted, so perf samples a clock" \
      "on a virtual machine, turn on its virtual PMU; cpu-clock serves for most profiles" ;;
  *) finding cycles "unknown, since perf failed: $(printf %s "$answer" | head -n 3 | tr '\t\n' '  ')" \
    "see what \`perf stat -e cycles:u true\` says" ;;
  esac
}

perf_check() {
  perf_check_rights
  perf_check_kernel_symbols
  ! command -v perf >/dev/null || perf_check_cycles
}

# Even `simpleperf --version` changes security.perf_harden, so simpleperf is not asked.
simpleperf_check() {
  if [ "$(id -u)" = 0 ]; then
    finding sampling "everything, on all CPUs"
  else
    finding sampling "debuggable and profileable applications, and commands; anything else needs \`adb root\`"
  fi
  if [ "$(getprop security.perf_harden)" = 1 ]; then
    finding perf_harden "on; a recording turns it off, and then on again"
  else
    finding perf_harden off
  fi
}
