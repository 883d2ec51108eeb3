#!/bin/sh
# Usage: emscripten.sh COMMAND...
# Runs a command with Emscripten on PATH. Its system libraries take minutes to build, so they are
# kept in the user's cache folder.
root=$(cd "$(dirname "$0")/.." && pwd)
export PATH="$root/.env-emscripten/bin:$PATH"
export EM_BINARYEN_ROOT="$root/.env-binaryen"
export EM_CACHE="${XDG_CACHE_HOME:-$HOME/.cache}/sluice/emscripten-4.0.9"
# The check would reject this version of Binaryen, and empty the cache when the checkout moves.
export EMCC_SKIP_SANITY_CHECK=1
exec "$@"
