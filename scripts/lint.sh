#!/usr/bin/env bash
# Runs the formatters in check mode, the linters and the type checker.
set -euo pipefail
cd "$(dirname "$0")/.."

build=${BUILD_DIR:-build}
scripts/install-packages.sh build benchmarks lint
if [[ ! -x $build/lint/bin/mypy ]]; then
  /usr/bin/python3 -m venv "$build/lint"
  "$build/lint/bin/pip" install --quiet ruff==0.8.6 mypy==1.14.1 numpy==2.2.1
fi

# The copies of earlier releases must stay as they are.
files() { git ls-files --cached --others --exclude-standard -z -- "$@" ':!tests/releases'; }
files '*.c' '*.h' '*.cpp' '*.hpp' '*.cu' '*.cuh' '*.js' | xargs -0 clang-format --dry-run --Werror
files '*.sh' .ci/run | xargs -0 shellcheck
"$build/lint/bin/ruff" format --check
"$build/lint/bin/ruff" check
"$build/lint/bin/mypy"
rm -rf "$build/snippets"
"$build/lint/bin/python" scripts/snippets.py "$build/snippets"
MYPYPATH=bindings/python "$build/lint/bin/mypy" "$build/snippets"

# clang-tidy spends its time in the libraries' headers, so it reads each target as one unit.
mapfile -t python < <(scripts/nanobind.sh)
cmake -B "$build/units" --log-level=WARNING -DCENTERBURST_BENCHMARKS=ON "${python[@]}" \
  -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
# Clang 14 cannot parse the headers of CUDA 13, so .cu files have only nvcc's warnings.
run-clang-tidy -p "$build/units" -j "$(nproc)" -quiet -config "$(<.clang-tidy)" \
  -checks=-bugprone-suspicious-include '^(?!.*nanobind).*\.(cpp|cxx)$' >"$build/clang-tidy.log" 2>&1 || {
  grep -A3 -E '(error|warning):' "$build/clang-tidy.log"
  exit 1
}
scripts/install-packages.sh octave
clang-tidy --quiet examples/*.cpp -- -std=c++20 -isystem include
clang-tidy --quiet examples/*.c bindings/matlab/*.c -- -isystem include -DMX_HAS_INTERLEAVED_COMPLEX \
  -isystem "$(mkoctfile -p OCTINCLUDEDIR)"
echo "Lint passed."
