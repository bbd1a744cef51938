#!/usr/bin/env bash
# Simulates a cube, restores it, shows how close the spectra are to the truth, and writes a report.
set -euo pipefail
cd "$(dirname "$0")/.."

build=${BUILD_DIR:-build}
scripts/build.sh
echo
"$build/restore" simulate --output "$build/demo/cube.h5" --pixels 128x128 --zpd 250 \
  --texture 0.15 --force
echo
"$build/restore" --config "$build/demo/cube.yaml" --report "$build/demo/report.html"
echo
scripts/python.sh examples/compare_with_truth.py "$build/demo/cube.h5" "$build/demo/cube_spectra.h5"
echo
echo "The report is $(realpath "$build/demo/report.html"). To explore the cube and tune its recipe, run:"
echo
printf '  %q view %q\n' "$(realpath "$build/restore")" "$(realpath "$build/demo/cube.yaml")"
