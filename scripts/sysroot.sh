#!/bin/bash
# sysroot.sh ARCHITECTURE FOLDER
# Unpacks Debian's libraries for another architecture, such as arm64, into a folder to cross-compile
# against, with a pkg-config for them. It needs no root and leaves this machine's packages alone.
set -euo pipefail

architecture=${1:?name an architecture}
root=$(realpath -m "${2:?name a folder}")
triplet=$(dpkg-architecture --host-arch "$architecture" --query DEB_HOST_MULTIARCH 2>/dev/null)
packages=(libc6-dev libglib2.0-dev libhdf5-dev libhwloc-dev libxml2-dev libjansson-dev
    libsqlite3-dev zlib1g-dev libelf-dev libslurm-dev)

[ ! -e "$root/pkg-config" ] || exit 0

mkdir -p "$root"/apt/{lists,archives}/partial
touch "$root/apt/status"
cat >"$root/apt/apt.conf" <<END
#clear APT::Architectures;
#clear APT::Update;
APT::Architecture "$architecture";
APT::Sandbox::User "$(id -un)";
Dir::State "$root/apt";
Dir::State::status "$root/apt/status";
Dir::Cache "$root/apt";
END
apt-get -qq -c "$root/apt/apt.conf" update
apt-get -qq -c "$root/apt/apt.conf" install --download-only --no-install-recommends "${packages[@]}"

for package in "$root"/apt/archives/{lib,zlib,linux-libc}*.deb; do
    dpkg-deb --extract "$package" "$root"
done
find "$root" -type l -lname '/*' | while read -r link; do
    ln -sfn "$root$(readlink "$link")" "$link"
done
# The packages' scripts would make this link.
ln -sf hdf5-serial.pc "$root/usr/lib/$triplet/pkgconfig/hdf5.pc"
install -m 755 /dev/stdin "$root/pkg-config" <<END
#!/bin/sh
PKG_CONFIG_SYSROOT_DIR='$root' PKG_CONFIG_LIBDIR='$root/usr/lib/$triplet/pkgconfig' \\
    exec pkg-config "\$@"
END
