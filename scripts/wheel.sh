#!/usr/bin/env bash
# Builds a manylinux wheel with the GPU backend into dist/, for $PYTHON (default: the system's).
# It needs Debian's packages and the nvcc of CUDA 13.
set -euo pipefail
cd "$(dirname "$0")/.."

largest_bytes=60000000
# Ada runs the code for 8.6, and later cards compile Hopper's PTX.
architectures='75-real;80-real;86-real;90'
# The same paths every time, so that ccache serves a second run.
folder=build-wheel
tools=$PWD/$folder/tools

fail() { echo "$*" >&2 && exit 1; }

# The extra `cuda` and its folder are those of this version.
[[ $("${CUDACXX:-nvcc}" --version) == *"release 13."* ]] || fail "The wheel needs the nvcc of CUDA 13."
scripts/install-packages.sh build module wheel
rm -rf "$folder"
"${PYTHON:-/usr/bin/python3}" -m venv "$tools"
# NVIDIA's package is there for its licence, which not every toolkit has in one place.
"$tools/bin/pip" install --quiet 'auditwheel>=6.3' patchelf wheel nanobind scikit-build-core \
  'nvidia-cuda-runtime>=13,<14'
export PATH=$tools/bin:$PATH

# Debian's library needs OpenSSL and a newer C++ library than the wheel may. Its source is one header.
mkdir -p "$folder/httplib/lists/partial"
(
  cd "$folder/httplib"
  # shellcheck disable=SC2016
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Component: main' \
    "Origin: $(dpkg-vendor --query Vendor)" | sort -u >sources.list
  own=(-oDir::Etc::SourceList="$PWD/sources.list" -oDir::Etc::SourceParts=- -oDir::State::Lists="$PWD/lists")
  apt-get "${own[@]}" -qq update
  apt-get "${own[@]}" -qq source cpp-httplib
  cp cpp-httplib-*/httplib.h .
)

pip wheel --verbose --no-deps --no-build-isolation --check-build-dependencies --wheel-dir "$folder/plain" \
  --config-settings=build-dir="$folder/cmake" \
  --config-settings=cmake.define.CENTERBURST_PORTABLE=ON \
  --config-settings=cmake.define.HTTPLIB_HEADER_DIR="$PWD/$folder/httplib" \
  --config-settings=cmake.define.CMAKE_CUDA_ARCHITECTURES="$architectures" \
  --config-settings=cmake.define.CMAKE_CUDA_FLAGS='--compress-mode=size -Xfatbin=-compress-all' .
auditwheel repair --wheel-dir "$folder/repaired" "$folder"/plain/*.whl
wheel unpack --dest "$folder/unpacked" "$folder"/repaired/*.whl
contents=$(echo "$folder"/unpacked/*)

# CMake only warns of an nvcc that it cannot use.
for binary in "$contents"/centerburst/{_core*.so,bin/restore}; do
  [[ $(readelf --sections --wide "$binary") == *.nv_fatbin* ]] || fail "$binary has no GPU backend."
done

scripts/wheel-licences.sh "$contents" "$tools"
mkdir "$folder/packed"
wheel pack --dest-dir "$folder/packed" "$contents"
result=$(echo "$folder"/packed/*.whl)
bytes=$(stat --format=%s "$result")
((bytes <= largest_bytes)) || fail "$result has $bytes bytes, and may have $largest_bytes."

mkdir -p dist
cp "$result" dist
echo "Built dist/${result##*/}, of $bytes bytes."
