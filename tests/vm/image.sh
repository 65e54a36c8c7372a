#!/bin/bash
# image.sh FOLDER: makes the virtual machine's FOLDER/kernel and FOLDER/initrd from Debian's kernel
# and NFS server. It only unpacks them: installed, they would change how this machine boots.
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")
modules=(virtio_pci 9pnet_virtio 9p nfsd nfsv4)
nfs_packages=(nfs-kernel-server libevent-core-2.1-7 libtirpc3 libwrap0)
PATH=$PATH:/usr/sbin:/sbin

mkdir -p "$1"
cd "$1"
work=$(mktemp -d "$PWD/work.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p kernel initrd/{bin,modules,nfs}

kernel_package=$(apt-cache depends linux-image-amd64 | grep -oP 'Depends: \Klinux-image.*') || {
    echo "apt does not know Debian's linux-image-amd64. Has \"apt-get update\" run?" >&2
    exit 1
}
apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$kernel_package" "${nfs_packages[@]}"
dpkg-deb --fsys-tarfile "$kernel_package"_*.deb | tar -x -C kernel --wildcards '*/vmlinuz-*' \
    '*/modules.*' '*/kernel/fs/*' '*/kernel/net/*' '*/kernel/drivers/virtio/*'
for package in "${nfs_packages[@]}"; do
    dpkg-deb --extract "$package"_*.deb initrd/nfs
done

# Numbered in the order in which they must be loaded.
version=${kernel_package#linux-image-}
[ -d kernel/lib ] || ln -s usr/lib kernel/lib
depmod --basedir kernel "$version"
number=100
modprobe --dirname kernel --set-version "$version" --show-depends --all "${modules[@]}" |
    awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
    while read -r file; do cp "$file" "initrd/modules/$((number++))-${file##*/}"; done

cp "$(command -v busybox)" initrd/bin
cp "$here/init.sh" initrd/init
cp "kernel/boot/vmlinuz-$version" ../kernel
(cd initrd && find . | cpio --quiet --create --format=newc --owner=0:0) >../initrd
