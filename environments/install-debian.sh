#!/bin/sh
# Usage: install-debian.sh PACKAGE...
# Installs those of Debian's packages that are missing, through sudo unless it runs as root.
set -eu

command -v apt-get >/dev/null || {
  echo "Sluice takes its libraries from conda-forge or from Debian. Put micromamba, mamba or conda" >&2
  echo "on PATH (https://conda-forge.org/download/), or see CONTRIBUTING.md for plain CMake." >&2
  exit 1
}

missing=
for package; do
  status=$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) || true
  [ "$status" = installed ] || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing with apt-get:$missing"
if [ "$(id -u)" = 0 ]; then as_root=; else as_root=sudo; fi
# shellcheck disable=SC2086
if ! { $as_root apt-get update -qq && $as_root apt-get install -y -qq --no-install-recommends $missing; }; then
  echo "That failed. As root, run: apt-get install$missing" >&2
  exit 1
fi
