#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages of the named groups that are missing.
# Groups: build, python, module, wheel, chroot, tests, octave, quasar, benchmarks, lint, fuzz.
set -euo pipefail

packages=()
for group in "$@"; do
  case $group in
    build)
      packages+=(g++ libcli11-dev libcpp-httplib-dev libdeflate-dev libeigen3-dev libfmt-dev
        libgtest-dev libhdf5-dev liblzf-dev libtiff-dev libyaml-cpp-dev pkgconf)
      command -v cmake >/dev/null || packages+=(cmake)
      command -v ninja >/dev/null || packages+=(ninja-build)
      ;;
    python) packages+=(python3-h5netcdf python3-h5py python3-netcdf4 python3-pytest python3-pytest-xdist
      python3-xarray) ;;
    module) packages+=(python3-dev python3-pip python3-venv) ;;
    wheel) packages+=(ccache dpkg-dev libaec-dev) ;;
    chroot) packages+=(debootstrap) ;;
    tests)
      packages+=(fonts-dejavu-core gdal-bin libopenmpi-dev openmpi-bin python3-dask
        python3-ipykernel python3-jsonschema python3-matplotlib python3-nbclient python3-nbformat
        python3-pil python3-pip python3-scipy python3-silx python3-spectral python3-tifffile
        python3-yaml python3-zarr strace)
      # Ubuntu has Chromium only as a snap.
      grep -q ^ID=ubuntu /etc/os-release || packages+=(chromium)
      ;;
    octave) packages+=(octave octave-dev) ;;
    quasar) packages+=(libfontconfig1 libgl1 libglib2.0-0) ;;
    benchmarks) packages+=(libfftw3-dev) ;;
    lint) packages+=(clang-format clang-tidy python3-venv shellcheck) ;;
    fuzz) packages+=(clang libclang-rt-dev) ;;
    *) echo "unknown group of packages: $group" >&2 && exit 2 ;;
  esac
done

if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian or Ubuntu. Make sure that you have: ${packages[*]}" >&2
  exit 0
fi

missing=()
for package in "${packages[@]}"; do
  [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

as_root=()
((EUID == 0)) || as_root=(sudo)
echo "Installing ${missing[*]}"
# A machine without a network may have all that it needs from elsewhere; if not, CMake will say.
{
  "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
} || echo "Could not install ${missing[*]}; going on without." >&2
