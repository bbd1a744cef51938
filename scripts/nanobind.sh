#!/usr/bin/env bash
# Prints the CMake arguments that build the Python module for the tests' Python. If that lacks
# nanobind, it gets a copy in the build folder.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=$(realpath -m "${BUILD_DIR:-build}/python-tools")
python=$(scripts/python.sh -c 'import sys; print(sys.executable)' | tail -n 1)
if ! PYTHONPATH=$tools "$python" -c 'import nanobind' 2>/dev/null; then
  scripts/install-packages.sh module >&2
  "$python" -m pip install --quiet --root-user-action=ignore --target "$tools" 'nanobind>=2.5,<4' >&2
fi
echo -DCENTERBURST_PYTHON=ON
echo "-DPython_EXECUTABLE=$python"
echo "-Dnanobind_DIR=$(PYTHONPATH=$tools "$python" -m nanobind --cmake_dir)"
