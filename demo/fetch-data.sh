#!/bin/sh
# Usage: fetch-data.sh TARGET
# Takes the file of that name from vega-datasets: 3 million US flights of 2001 (Bureau of
# Transportation Statistics), US airports, or reports of wildlife strikes (Federal Aviation
# Administration).
set -eu

version=3.3.1
member=package/data/$(basename "$1")
case $member in
  */flights-3m.parquet) sha256=dbeb920c90f59b6ccaff823dcc3d08f25a97fa1ce128d93f40be4e931f5900b0 ;;
  */airports.csv) sha256=caeb10d97cf2946792f7f2b4e28b692c655bb6c5f0a8e048ea3625b538266dd3 ;;
  */birdstrikes.csv) sha256=45777edf69984b37599e73dbfb34dbc976055243547407214261a4fcb9466462 ;;
  *) echo "$1 is no file that the demo uses" >&2 && exit 1 ;;
esac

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
