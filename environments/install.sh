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

# The solver sees the driver but not the card, and NVRTC 13 has dropped cards below sm_75. No NVRTC
# here suits a driver before 525, but that should not stop the build: `sluice devices` says so.
has_old_nvidia_gpu() {
  nvidia-smi --query-gpu=compute_cap,driver_version --format=csv,noheader 2>/dev/null |
    awk -F, '$1 + 0 < 7.5 || $2 + 0 < 525 { old = 1 } END { exit !old }'
}
if [ -z "${CONDA_OVERRIDE_CUDA+set}" ] && has_old_nvidia_gpu; then
  export CONDA_OVERRIDE_CUDA=12.9
fi

# The three tools treat environment files differently, but agree on a list of packages.
packages=$(sed -n 's/^  - //p' "$@")
if [ -d "$prefix/conda-meta" ]; then action=install; else action=create; fi
echo "Installing into $prefix from $*"
# Their --quiet would hide the reason for a failure too.
# shellcheck disable=SC2086
log=$("$tool" "$action" --yes --prefix "$PWD/$prefix" --override-channels --channel conda-forge \
  $packages 2>&1) || {
  printf '%s\n' "$log" "Could not install $* into $prefix." >&2
  exit 1
}
