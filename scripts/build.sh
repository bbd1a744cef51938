#!/usr/bin/env bash
# Builds restore in $BUILD_DIR (default: build). Arguments go to CMake; $TARGET may name more.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh build
build=${BUILD_DIR:-build}
# A folder that was configured by hand keeps its generator.
CMAKE_GENERATOR=Ninja cmake -B "$build" --log-level=WARNING "$@"
cmake --build "$build" --parallel "$(nproc)" --target "${TARGET:-restore}"
