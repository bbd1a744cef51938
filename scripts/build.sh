#!/usr/bin/env bash
# Builds restore and the library in $BUILD_DIR (default: build). Arguments go to CMake; $TARGET names other targets.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh build
build=${BUILD_DIR:-build}
read -ra targets <<<"${TARGET:-restore centerburst}"
# A folder that was configured by hand keeps its generator.
CMAKE_GENERATOR=Ninja cmake -B "$build" --log-level=WARNING "$@"
cmake --build "$build" --parallel "$(nproc)" --target "${targets[@]}"
