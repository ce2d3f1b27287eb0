# shellcheck shell=bash
# Shared by the scripts beside it. Sourcing it sets $root, the top of the checkout.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034 # for the scripts that keep tools outside the checkout
cache=${SONDE_CACHE:-${XDG_CACHE_HOME:-${HOME:-/var/tmp}/.cache}/sonde}
build_packages=(gcc libc6-dev cmake ninja-build pkgconf
  libisal-dev libzstd-dev libarchive-dev libdw-dev libelf-dev libiberty-dev libsqlite3-dev libmicrohttpd-dev
  libutf8proc-dev nettle-dev)
# shellcheck disable=SC2034
unit_test_packages=(libcmocka-dev libyajl-dev zlib1g-dev)

say() { printf '%s\n' "$*" >&2; }

die() {
  say "${0##*/}: $*"
  exit 1
}

# ensure_packages PKG...: installs those Debian packages that are missing, with sudo when not root.
ensure_packages() {
  local package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    say "This is not Debian, so nothing is installed. The equivalents of these are needed: $*"
    return
  fi
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "packages are missing. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing ${missing[*]}"
  # CI runs several scripts at once, and apt does not wait for every one of its locks.
  local apt=(flock /var/lib/apt "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  "${apt[@]}" update || say "The package lists could not be refreshed; trying those already here."
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null ||
    die "could not install ${missing[*]}"
}

# peer NAME VERSION [MICROMAMBA_OPTION...]: installs a package of conda-forge once, and prints its folder.
peer() (
  local folder=$cache/peers/$1-$2
  mkdir -p "$cache/peers"
  exec 9>"$folder.lock" && flock 9
  if [[ ! -e $folder/.installed ]]; then
    command -v micromamba >/dev/null ||
      die "micromamba is needed. It is one file: see 'Micromamba Installation' in the Mamba manual, and put it on PATH."
    say "Installing $1 $2 in $cache"
    rm -rf "$folder"
    micromamba create -qy -p "$folder" --override-channels -c conda-forge "${@:3}" "$1=$2" >&2 ||
      die "could not install $1 $2"
    touch "$folder/.installed"
  fi
  echo "$folder"
)

# Prints the folder of a Python with all that builds, installs and uses the Python package.
notebook_python() {
  peer pyarrow 25.0.0 python=3.12 pandas polars python-duckdb nbclient ipykernel scikit-build-core pip pytest
}

# configure FOLDER [CMAKE_OPTION...]: prepares a build folder, which keeps the options of earlier calls.
configure() {
  ensure_packages "${build_packages[@]}"
  mkdir -p "$1"
  flock "$1" cmake -S "$root" -B "$1" -G Ninja --log-level=WARNING "${@:2}" >/dev/null
}

# compile FOLDER [CMAKE_OPTION...]: builds there. Like `configure`, it waits for any other script to leave the folder.
compile() { flock "$1" cmake --build "$@"; }

# Succeeds where this user may record with perf, and otherwise says how to allow it.
perf_is_allowed() {
  local complaint
  complaint=$(perf record -N -e cpu-clock -o - -- true 2>&1 >/dev/null) && return
  say "perf cannot record here: $(grep -v -m1 '^Error:$' <<<"$complaint")"
  say "Allow it until the next boot with: sudo sysctl kernel.perf_event_paranoid=1"
  say "A container also needs the capability CAP_PERFMON (docker run --cap-add PERFMON)."
  return 1
}
