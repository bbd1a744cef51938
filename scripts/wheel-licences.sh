#!/usr/bin/env bash
# Adds to an unpacked wheel the licences of what it links or bundles. wheel.sh runs it.
# Usage: wheel-licences.sh WHEEL_FOLDER ENVIRONMENT_THAT_BUILT_IT
set -euo pipefail

contents=$1
site=$(echo "$2"/lib/python*/site-packages)
licences=$(echo "$contents"/*.dist-info)/licenses/third-party
mkdir -p "$licences/common-licenses"

# Archives and headers.
packages=(libcli11-dev libcpp-httplib-dev libeigen3-dev libfmt-dev libhdf5-dev libtiff-dev
  libyaml-cpp-dev libstdc++6)
for library in "$contents"/centerburst.libs/*; do
  # auditwheel puts a hash into each name.
  name=$(sed -E 's/-[0-9a-f]{8}\././' <<<"${library##*/}")
  owner=$(dpkg-query --search "*/$name")
  packages+=("${owner%%:*}")
done
for package in "${packages[@]}"; do
  cp "/usr/share/doc/$package/copyright" "$licences/$package.txt"
done
# Debian's files point to these for their full texts.
for text in /usr/share/common-licenses/*; do
  if grep -qE "$text([^-.0-9]|\.?$)" "$licences"/*.txt; then cp "$text" "$licences/common-licenses"; fi
done

cp "$site"/nanobind-*.dist-info/licenses/LICENSE "$licences/nanobind.txt"
# Its licence is the first comment of its headers.
sed '/\*\//q' "$site/nanobind/ext/robin_map/include/tsl/robin_map.h" >"$licences/robin-map.txt"
cp "$site"/nvidia_cuda_runtime-*.dist-info/licenses/* "$licences/cuda-runtime.txt"
