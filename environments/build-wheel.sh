#!/bin/sh
# Builds the Python wheel in dist/. Run through `make wheel`, which installs the tools.
set -eu
cd "$(dirname "$0")/.."
export PATH="$PATH:$PWD/.env-wheel/bin"

# A folder as deep as build/, so that the compiler's cache serves both.
rm -rf build-wheel/plain dist/*.whl
.env-wheel/bin/python -m pip wheel . --quiet --no-deps --no-index --no-build-isolation \
  --wheel-dir build-wheel/plain -C build-dir=build-wheel -C "cmake.define.CMAKE_PREFIX_PATH=$PWD/.env"
mkdir -p dist
if [ "$(uname -s)" != Linux ]; then
  exec cp build-wheel/plain/*.whl dist/
fi
# A manylinux tag would stand for the C++ runtime, and so shut out conda environments that have it.
.env-wheel/bin/auditwheel repair build-wheel/plain/*.whl --wheel-dir dist --no-update-tags \
  --exclude 'libarrow.so.*' --exclude 'libparquet.so.*' 2>build-wheel/repair.log ||
  { cat build-wheel/repair.log >&2; exit 1; }
