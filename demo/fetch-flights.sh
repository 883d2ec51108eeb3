#!/bin/sh
# Usage: fetch-flights.sh TARGET
# Takes 3 million US flights of 2001 (Bureau of Transportation Statistics) from vega-datasets.
set -eu

version=3.3.1
sha256=dbeb920c90f59b6ccaff823dcc3d08f25a97fa1ce128d93f40be4e931f5900b0
member=package/data/flights-3m.parquet

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
(cd "$scratch" && npm pack --loglevel=error "vega-datasets@$version" >/dev/null)
tar -xzf "$scratch/vega-datasets-$version.tgz" -C "$scratch" "$member"

found=$(cmake -E sha256sum "$scratch/$member" | cut -d ' ' -f 1)
if [ "$found" != "$sha256" ]; then
  echo "$member has the SHA-256 $found, not $sha256" >&2
  exit 1
fi
mkdir -p "$(dirname "$1")"
mv "$scratch/$member" "$1"
