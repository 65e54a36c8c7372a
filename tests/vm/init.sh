#!/bin/busybox sh
# The virtual machine's first process: puts its root together and hands over to guest.sh. The kernel
# passes CLUSTER_DIR, and SLURM_PREFIX for a Slurm outside /usr.
# shellcheck shell=sh
set -e
/bin/busybox --install -s /bin
for module in /modules/*; do insmod "$module"; done

# from_host TAG PATH CACHE
from_host() {
    mkdir -p "/root$2"
    mount -t 9p -o "trans=virtio,version=9p2000.L,msize=512000,cache=$3" "$1" "/root$2"
}

mkdir -p /root
mount -t tmpfs -o mode=755 tmpfs /root
cd /root
mkdir -p proc sys dev run tmp var/lib/nfs
chmod 1777 tmp
ln -s ../run var/run
for folder in bin sbin lib lib64; do ln -s "usr/$folder" "$folder"; done
mv /nfs nfs
from_host usr /usr loose
from_host etc /etc loose
from_host cluster "$CLUSTER_DIR" mmap
from_host nperf "$CLUSTER_DIR/nperf" loose
[ -z "$SLURM_PREFIX" ] || from_host slurm "$SLURM_PREFIX" loose
mount -t proc proc proc
mount -t sysfs sysfs sys
mount -t cgroup2 cgroup2 sys/fs/cgroup
mount -t devtmpfs devtmpfs dev
ln -s /proc/self/fd dev/fd
exec switch_root /root /bin/bash "$CLUSTER_DIR/guest.sh"
