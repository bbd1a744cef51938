#!/usr/bin/env bash
# Simulates a cube, restores it, and shows how close the spectra are to the truth.
set -euo pipefail
cd "$(dirname "$0")/.."

build=${BUILD_DIR:-build}
scripts/build.sh
echo
"$build/restore" simulate --output "$build/demo/cube.h5" --pixels 128x128 --zpd 250 --force
echo
"$build/restore" --config "$build/demo/cube.yaml"
echo
scripts/python.sh examples/compare_with_truth.py "$build/demo/cube.h5" "$build/demo/cube_spectra.h5"
