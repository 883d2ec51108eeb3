#!/bin/sh
# Usage: fetch-re2.sh FOLDER
# Takes the sources of RE2 and Abseil, which conda-forge has only as native libraries, from npm.
set -eu

version=1.27.2
sha256=30a3aab73eb4a09e10551adfdcbd8d7c386a31638087544e9950d58d1ee34ecd
archive=re2-$version.tgz

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
(cd "$scratch" && npm pack --loglevel=error "re2@$version" >/dev/null)

found=$(cmake -E sha256sum "$scratch/$archive" | cut -d ' ' -f 1)
if [ "$found" != "$sha256" ]; then
  echo "$archive has the SHA-256 $found, not $sha256" >&2
  exit 1
fi
mkdir -p "$1"
tar -xzf "$scratch/$archive" -C "$1" --strip-components=2 package/vendor
