#!/usr/bin/env bash
# Runs the first Python that has the modules of the tests: the one on PATH, or else the system's.
set -euo pipefail

if python3 -c 'import h5py, pytest, xarray, xdist' 2>/dev/null; then
  exec python3 "$@"
fi
"$(dirname "$0")/install-packages.sh" python
exec /usr/bin/python3 "$@"
