# shellcheck shell=sh
# Reading and writing the values that a journal can hold: Android's settings and properties, and sysctl files.
# A value is held as "absent", or as "=" and its bytes, so that absent, empty and the text null stay apart.

newline='
'

# value_read KIND KEY: sets $value. A setting's key is "NAMESPACE NAME".
value_read() {
  case $1 in
  setting) listing=$(settings list "${2%% *}") && pattern="${2#* }=" ;;
  property) listing=$(getprop) && pattern="[$2]: " ;;
  sysctl) listing=$2 pattern=$2 ;;
  esac || return
  case $newline$listing in *"$newline$pattern"*) ;; *) value=absent && return ;; esac
  case $1 in
  setting) value=$(settings get "${2%% *}" "${2#* }" && echo .) ;;
  property) value=$(getprop "$2" && echo .) ;;
  sysctl) value=$(cat "$2" && echo .) ;;
  esac && value="=${value%"$newline."}" || return
  # What looked like its row may be a line inside another value.
  [ "$1:$value" = setting:=null ] || return 0
  case $newline$listing$newline in *"$newline${pattern}null$newline"*) ;; *) value=absent ;; esac
}

# value_is KIND VALUE: compares with $value. Android cannot delete a property, so there empty is as good as absent.
value_is() {
  [ "$value" = "$2" ] || { [ "$1" = property ] && [ "$2" = absent ] && [ "$value" = "=" ]; }
}

# property_write NAME TEXT: init hands perf's limits to the kernel only when perf_harden is written, even unchanged.
property_write() {
  setprop "$1" "$2" || return
  case $1 in debug.perf_*) [ "$(getprop security.perf_harden)" != 0 ] || setprop security.perf_harden 0 ;; esac
}

# value_write KIND KEY VALUE: writes, and reads back.
value_write() {
  text=${3#=}
  [ "$3" != absent ] || text=
  case $1 in
  setting) if [ "$3" = absent ]; then settings delete "${2%% *}" "${2#* }"; else settings put "${2%% *}" "${2#* }" "$text"; fi ;;
  property) property_write "$2" "$text" ;;
  sysctl) printf '%s\n' "$text" >"$2" ;;
  esac >/dev/null 2>&1
  value_read "$1" "$2" && value_is "$1" "$3"
}

# value_store FILE VALUE, and value_load FILE, which sets $stored.
value_store() {
  printf '%s.' "$2" >"$1.new" && journal_sync "$1.new" && mv "$1.new" "$1" && journal_sync "${1%/*}"
}

value_load() {
  stored=$(cat "$1" 2>/dev/null) && stored=${stored%.}
}
