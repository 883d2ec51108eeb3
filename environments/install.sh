#!/bin/sh
# Usage: install.sh PREFIX FILE...
# Installs the files' packages from conda-forge into PREFIX, creating it if need be.
set -euf

prefix=$1
shift

tool=$(command -v micromamba || command -v mamba || command -v conda) || {
  echo "Sluice takes its compiler and libraries from conda-forge, and needs micromamba, mamba" >&2
  echo "or conda on PATH to install them. See https://conda-forge.org/download/" >&2
  exit 1
}

# The three tools treat environment files differently, but agree on a list of packages.
packages=$(sed -n 's/^  - //p' "$@")
if [ -d "$prefix/conda-meta" ]; then action=install; else action=create; fi
echo "Installing into $prefix from $*"
# shellcheck disable=SC2086
"$tool" "$action" --yes --quiet --prefix "$PWD/$prefix" --override-channels --channel conda-forge \
  $packages
