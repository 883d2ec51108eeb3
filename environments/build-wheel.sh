#!/bin/sh
# Builds the Python wheel in dist/. Run through `make wheel`, which installs the tools.
set -eu
cd "$(dirname "$0")/.."
export PATH="$PATH:$PWD/.env-wheel/bin"

set -- -C "cmake.define.CMAKE_PREFIX_PATH=$PWD/.env"
# conda-forge's RE2, like this compiler's code, needs a newer C++ runtime than manylinux promises.
if [ "$(uname -s)" = Linux ]; then
  set -- "$@" -C "cmake.define.SLUICE_RE2_SOURCES=$PWD/.env-re2" \
    -C "cmake.define.CMAKE_MODULE_LINKER_FLAGS=-static-libstdc++ -Wl,--exclude-libs,ALL"
fi

# A folder as deep as build/, so that the compiler's cache serves both.
rm -rf build-wheel/plain dist/*.whl
.env-wheel/bin/python -m pip wheel . --quiet --no-deps --no-index --no-build-isolation \
  --wheel-dir build-wheel/plain -C build-dir=build-wheel "$@"
mkdir -p dist
if [ "$(uname -s)" != Linux ]; then
  exec cp build-wheel/plain/*.whl dist/
fi
.env-wheel/bin/auditwheel repair build-wheel/plain/*.whl --wheel-dir dist 2>build-wheel/repair.log ||
  { cat build-wheel/repair.log >&2; exit 1; }
