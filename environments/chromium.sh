#!/bin/sh
# Installs Chromium for the browser's tests, unless there is one. conda-forge has none.
set -eu

[ -z "${SLUICE_CHROMIUM:-}" ] || exit 0
for name in chromium chromium-browser google-chrome; do
  if command -v $name >/dev/null; then exit 0; fi
done

# Ubuntu's package only points to a snap.
if grep -qs '^ID=debian' /etc/os-release; then
  exec "$(dirname "$0")/install-debian.sh" chromium
fi
if [ "$(id -u)" = 0 ]; then as_root=; else as_root=sudo; fi
for install in "dnf install -y" "pacman -S --noconfirm" "zypper install -y" "apk add" "snap install"; do
  if command -v "${install%% *}" >/dev/null; then
    echo "Installing Chromium with $install"
    # shellcheck disable=SC2086
    exec $as_root $install chromium
  fi
done
echo "The browser's tests need Chromium or Chrome. Put one on PATH, or name it in SLUICE_CHROMIUM." >&2
exit 1
