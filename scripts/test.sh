#!/usr/bin/env bash
# Builds and runs all tests. Arguments go to CMake.
# CENTERBURST_REQUIRE_GPU=1 makes a missing GPU a failure instead of a skip.
set -euo pipefail
cd "$(dirname "$0")/.."

build=${BUILD_DIR:-build}
scripts/install-packages.sh tests
# Debian has no packages of these readers.
for reader in brukeropus==1.4.3 jcamp==1.3.2; do
  [[ -d $build/python-tools/${reader/==/-}.dist-info ]] ||
    scripts/python.sh -m pip install --quiet --root-user-action=ignore --retries 1 --no-deps \
      --target "$build/python-tools" "$reader" ||
    echo "Could not install $reader; the tests that need it will skip." >&2
done
bindings=()
# Python and Octave cannot load a sanitized library.
if [[ ! -v CENTERBURST_SANITIZED ]]; then
  scripts/install-packages.sh octave
  arguments=$(scripts/nanobind.sh)
  mapfile -t bindings <<<"$arguments"
fi
TARGET=all scripts/build.sh -DCENTERBURST_TESTS=ON "${bindings[@]}" "$@"
"$build/centerburst_tests" --gtest_brief=1
CENTERBURST_RESTORE=$(realpath "$build/restore") scripts/python.sh -m pytest -n 2 --dist loadfile
