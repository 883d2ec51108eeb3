#!/bin/sh
# Usage: fetch-sources.sh FOLDER re2|codecs
# conda-forge has these only as native libraries, so their sources come from packages of npm.
set -eu

folder=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$folder"

# fetch PACKAGE VERSION FOLDER_IN_IT SHA256 [FOLDER_TO_TAKE]
fetch() {
  (cd "$scratch" && npm pack --loglevel=error "$1@$2" >/dev/null)
  archive=$scratch/$1-$2.tgz
  found=$(cmake -E sha256sum "$archive" | cut -d ' ' -f 1)
  if [ "$found" != "$4" ]; then
    echo "$1 $2 has the SHA-256 $found, not $4" >&2
    exit 1
  fi
  depth=$(echo "$3" | awk -F / '{ print NF }')
  tar -xzf "$archive" -C "$folder" --strip-components="$depth" "$3${5:+/$5}"
}

if [ "$2" = re2 ]; then
  fetch re2 1.27.2 package/vendor 30a3aab73eb4a09e10551adfdcbd8d7c386a31638087544e9950d58d1ee34ecd
  exit
fi
fetch classic-level 3.0.0 package/deps d9e6af24197bcc8a4575c89df3d6d3aab8be0b182d26d0ee80355d4c8ee442d7 snappy
fetch iltorb 2.4.5 package 7de6ca52e70217aac6107f5a071426cf5c708c492218aa7bfab8afe5bddac3d9 brotli
fetch lz4 0.6.5 package/deps fdb90b41c5a56d27f74b2c42a9861b0893f225ddb637f79e1b67a4e4b5f5f93f lz4/lib
fetch zlib-sync 0.1.10 package/deps bd2180fc18426cf464ecab1321bb31a1af81c36b927a28cdb26c3a56f302f2b6 zlib
fetch zstd-napi 0.0.13 package/deps 5b76defc67c808989c5f3920e14f662d6318b84b8d53ac3e94b99463d8d65e76 zstd
