#!/usr/bin/env bash
# Fuzzes the parsers of files with libFuzzer, under ASan and UBSan.
# Usage: fuzz.sh [SECONDS for each parser] [PARSER...]. The corpus and any crash stay in build/fuzz.
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=${1:-60}
parsers=("${@:2}")
((${#parsers[@]})) || parsers=(agilent mosaic csv envi npy omnic opus opus_series frames)
folder=${BUILD_DIR:-build}/fuzz
scripts/install-packages.sh build fuzz
mkdir -p "$folder"

# One unit, without the file that needs HDF5.
for source in core/{box,sample_type,utf8}.cpp datasets/{bus_errors,coordinates,file,mapped_file,raw_array}.cpp \
  pipeline/source.cpp datasets/formats/*.cpp tests/formats/{fuzz_target,specimens}.cpp; do
  [[ $source == */open_cube.cpp ]] || echo "#include \"$source\""
done >"$folder/unit.cpp"
clang++ -std=c++20 -O1 -g1 -I. -Iinclude -D_GLIBCXX_ASSERTIONS -fno-sanitize-recover=all \
  -fsanitize=fuzzer,address,undefined "$folder/unit.cpp" -lfmt -o "$folder/fuzz"

for parser in "${parsers[@]}"; do
  mkdir -p "$folder/$parser"
  PARSER=$parser SEED=$folder/$parser/specimen "$folder/fuzz" "$folder/$parser" \
    -max_total_time="$seconds" -timeout=2 -malloc_limit_mb=64 -artifact_prefix="$folder/$parser-" \
    -verbosity=0 -print_funcs=0 -print_final_stats=1
done
