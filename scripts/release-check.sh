#!/usr/bin/env bash
# The slow checks that CI leaves out. Arguments name some of them; the default is all that can run.
set -euo pipefail
cd "$(dirname "$0")/.."

soak=(--gtest_also_run_disabled_tests --gtest_filter='LiveSoak*')

# The whole suite without CUDA, under AddressSanitizer and UndefinedBehaviorSanitizer.
check_address() {
  CENTERBURST_SANITIZED=1 BUILD_DIR=build-address \
    scripts/test.sh -DCENTERBURST_CUDA=OFF -DCENTERBURST_SANITIZE=address,undefined
}

# The tests that run several workers, under ThreadSanitizer, which needs fixed addresses and cannot
# follow a fork.
check_thread() {
  BUILD_DIR=build-thread TARGET="centerburst_tests restore" \
    scripts/build.sh -DCENTERBURST_CUDA=OFF -DCENTERBURST_SANITIZE=thread
  setarch -R build-thread/centerburst_tests --gtest_brief=1 \
    --gtest_filter='*SameBits*:*Library*:Runner.*:*Live*:Overflowing.*:*Transforms*:ThreadPool*:-*Forked*'
  setarch -R build-thread/centerburst_tests "${soak[@]}"
  CENTERBURST_SANITIZED=1 CENTERBURST_RESTORE=$PWD/build-thread/restore \
    setarch -R scripts/python.sh -m pytest tests/program/test_{campaign,view_answers,view_page}.py
}

# 10,000 live cubes. The heap can be measured only without a sanitizer.
check_soak() {
  TARGET=centerburst_tests scripts/build.sh
  build/centerburst_tests "${soak[@]}"
}

# 5 GB from Zarr to Zarr, in under 1 GB.
check_zarr() (
  scripts/install-packages.sh tests
  arguments=$(scripts/nanobind.sh)
  mapfile -t bindings <<<"$arguments"
  TARGET=centerburst_python scripts/build.sh "${bindings[@]}"
  folder=$(mktemp -d)
  trap 'rm -rf "$folder"' EXIT
  PYTHONPATH=build/python scripts/python.sh scripts/zarr_to_zarr.py "$folder"
)

# The checks of clang-tidy that need one file at a time: its path-sensitive analyser, and those
# for unused declarations.
check_paths() {
  scripts/install-packages.sh build lint
  cmake -B build-paths --log-level=WARNING -DCENTERBURST_TESTS=OFF -DCENTERBURST_UNITY=OFF
  run-clang-tidy -p build-paths -j "$(nproc)" -quiet \
    -checks='-*,clang-analyzer-*,misc-unused-*' '\.cpp$'
}

# The installed program, outside the checkout, and the demo.
check_install() (
  scripts/demo.sh
  prefix=$(mktemp -d)
  trap 'rm -rf "$prefix"' EXIT
  cmake --install build --prefix "$prefix"
  cd "$prefix"
  bin/restore simulate
  bin/restore --config cube.yaml
)

# The examples, with the checkout as a part of their project.
check_subdirectory() {
  cmake -S examples -B build-subdirectory -G Ninja --log-level=WARNING -DCENTERBURST_CHECKOUT="$PWD"
  cmake --build build-subdirectory
  build-subdirectory/absorbance
  build-subdirectory/line_in_c
}

# The checkout, a wheel and a git URL, each in a clean environment that runs the demo's config.
check_pip() (
  scripts/install-packages.sh build module
  checkout=$PWD
  folder=$(mktemp -d)
  trap 'rm -rf "$folder"' EXIT
  cd "$folder"
  /usr/bin/python3 -m pip wheel --quiet --no-deps "$checkout"
  for origin in "$checkout" "$folder"/centerburst-*.whl "git+file://$checkout"; do
    /usr/bin/python3 -m venv --clear clean
    clean/bin/pip install --quiet "$origin"
    clean/bin/restore simulate --pixels 128x128 --zpd 250 --force
    clean/bin/restore --config cube.yaml
    clean/bin/python "$checkout/examples/transmittance.py"
  done
)

# The manylinux wheel, on a minimal system that has only Python, and on the GPU if there is one.
check_wheel() (
  scripts/wheel.sh
  scripts/install-packages.sh chroot
  wheel=$(echo "$PWD"/build-wheel/packed/*.whl)
  check=$PWD/tests/wheel_check.py
  read -r python home < <("${PYTHON:-/usr/bin/python3}" -c \
    'import os, sys; print(os.path.realpath(sys.executable), sys.base_prefix)')
  as_root=()
  ((EUID == 0)) || as_root=(sudo)
  folder=$(mktemp -d)
  trap '"${as_root[@]}" rm -rf --one-file-system "$folder"' EXIT
  cd "$folder"
  "$python" -m venv host
  host/bin/pip download --quiet --dest given "$wheel"
  cp "$check" given

  release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  "${as_root[@]}" debootstrap --variant=minbase --include=python3-venv "$release" system >/dev/null
  "${as_root[@]}" cp -r given system
  [[ $home == /usr ]] || "${as_root[@]}" cp -a --parents "$home" system
  "${as_root[@]}" unshare --mount chroot system /usr/bin/env -i PATH=/usr/bin /bin/sh -ec "
    mount -t proc proc /proc
    '$python' -m venv /clean
    /clean/bin/pip install --quiet --no-index /given/*.whl
    cd /tmp
    /clean/bin/python /given/wheel_check.py cpu"

  if nvidia-smi -L &>/dev/null; then
    host/bin/pip install --quiet "${wheel}[cuda]"
    host/bin/python "$check" cuda
  else
    echo "No GPU: the wheel has run on the CPU alone."
  fi
)

# The tests of files against HDF5 2, from $HDF5_ROOT or else from conda-forge.
check_hdf5_2() (
  root=${HDF5_ROOT:-}
  if [[ -z $root ]]; then
    # Outside the checkout, as CMake leaves folders within it out of the program's search path.
    folder=$(mktemp -d)
    trap 'rm -rf "$folder"' EXIT
    root=$folder/hdf5
    micromamba create --quiet --yes --prefix "$root" --override-channels -c conda-forge hdf5=2
  fi
  if ! grep -qsE '^#define H5_VERS_MAJOR +2$' "$root/include/H5public.h"; then
    echo "There is no HDF5 2 in $root." >&2 && exit 1
  fi
  scripts/install-packages.sh tests
  # Without -U, CMake would keep to the HDF5 that it found the last time.
  BUILD_DIR=build-hdf5-2 TARGET=restore scripts/build.sh -U 'HDF5_*' -DHDF5_ROOT="$root" \
    -DCENTERBURST_CUDA=OFF -DCENTERBURST_TESTS=OFF -DCENTERBURST_WERROR=ON
  CENTERBURST_HDF5_2=$root CENTERBURST_RESTORE=$PWD/build-hdf5-2/restore \
    scripts/python.sh -m pytest -n 2 --dist loadfile \
    tests/program/test_{build,formats,inputs,output,resume}.py
)

# The output for Quasar, in the latest Quasar's own reader and widgets.
check_quasar() (
  scripts/install-packages.sh module quasar
  TARGET=restore scripts/build.sh
  folder=$(mktemp -d)
  trap 'rm -rf "$folder"' EXIT
  /usr/bin/python3 -m venv "$folder"
  "$folder/bin/pip" install --quiet orange-spectroscopy PyQt5 pytest
  CENTERBURST_QUASAR=1 CENTERBURST_RESTORE=$(realpath "${BUILD_DIR:-build}/restore") \
    QT_QPA_PLATFORM=offscreen "$folder/bin/python" -m pytest tests/program/test_quasar.py
)

# The kernels under each of compute-sanitizer's tools.
check_gpu() {
  TARGET=centerburst_tests scripts/build.sh
  for tool in memcheck initcheck racecheck synccheck; do
    # The two slow tools take too long over the test with many threads; others run its kernels.
    # They also make launches wait, which the tests of streams forbid.
    [[ $tool == racecheck || $tool == initcheck ]] && left_out='*ThreadCount*:*OnAStream*' || left_out=''
    CENTERBURST_REQUIRE_GPU=1 compute-sanitizer --tool "$tool" --error-exitcode 1 \
      --kernel-name kns=centerburst \
      build/centerburst_tests --gtest_brief=1 --gtest_filter="*/cuda*:-$left_out"
  done
}

checks=("$@")
if (($# == 0)); then
  checks=(address thread soak zarr paths install subdirectory pip quasar)
  if [[ -n ${HDF5_ROOT:-} ]] || command -v micromamba >/dev/null; then
    checks+=(hdf5_2)
  else
    echo "Neither HDF5_ROOT nor micromamba: leaving the check of HDF5 2 out."
  fi
  if command -v nvcc >/dev/null; then checks+=(wheel); else echo "No nvcc: leaving the wheel out."; fi
  if nvidia-smi -L &>/dev/null; then checks+=(gpu); else echo "No GPU: leaving its check out."; fi
fi
for check in "${checks[@]}"; do
  echo "== $check"
  "check_$check"
done
echo "Release check passed: ${checks[*]}."
