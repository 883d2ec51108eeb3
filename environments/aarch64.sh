#!/bin/sh
# Usage: aarch64.sh FOLDER
# Installs Debian's cross compiler and qemu, and unpacks its arm64 libraries into FOLDER. Apt keeps
# its lists for them there too, so the system gains no architecture.
set -eu

grep -qs '^ID=debian' /etc/os-release || {
  echo "The tests for aarch64 take their compiler and libraries from Debian." >&2
  exit 1
}
"$(dirname "$0")/install-debian.sh" g++-aarch64-linux-gnu qemu-user

root=$PWD/$1
rm -rf "$root"
mkdir -p "$root/apt/lists/partial" "$root/apt/archives/partial"
touch "$root/apt/status"
apt_for_arm() {
  apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User=root \
    -o Dir::State="$root/apt" -o Dir::State::status="$root/apt/status" -o Dir::Cache="$root/apt" "$@"
}
apt_for_arm update
apt_for_arm install --yes --download-only --no-install-recommends libabsl-dev libfast-float-dev \
  libfmt-dev libgtest-dev libhwy-dev libre2-dev libstdc++-12-dev libutf8proc-dev libzstd-dev \
  nlohmann-json3-dev zlib1g-dev
for package in "$root"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
rm -r "$root/apt"
# A link with an absolute target would lead out of the folder.
find "$root" -type l -lname '/*' -exec sh -c 'ln -sfn "$0$(readlink "$1")" "$1"' "$root" {} \;
