# shellcheck shell=ksh disable=SC2034
# Shared by the phone's commands. /state/apps/PACKAGE holds what the test chose for an application, and `enter`,
# a setpriv that is setuid to the application's own user.

# as_app PACKAGE COMMAND...: replaces this process.
as_app() {
  read -r uid <"/state/apps/$1/uid"
  enter=/state/apps/$1/enter
  shift
  exec "$enter" --reuid="$uid" --regid="$uid" --keep-groups "$@"
}

# slurp FILE: sets $value, to nothing if there is no such file.
slurp() {
  value=
  [ -e "$1" ] || return
  IFS= read -r -d '' value <"$1" || :
}

# log PRIORITY TAG MESSAGE [PID] [BUFFER]
log() {
  typeset now=${EPOCHREALTIME%???}
  typeset -Z2 hour=$((${now%.*} / 3600 % 24)) minute=$((${now%.*} / 60 % 60)) second=$((${now%.*} % 60))
  : "${today:=$(date -u +%Y-%m-%d)}"
  print -r -- "$now $today $hour:$minute:$second.${now#*.} ${5:-main} ${4:-$$} $1 $2 $3" >>/state/log
}

# nap SECONDS: without starting a process.
nap() {
  read -r -t "$1" _ <>/state/silence || :
}
