#!/bin/bash
# A one-node Slurm cluster in a virtual machine, driven like tests/slurm/cluster.sh:
#
#   vm.sh start | run COMMAND... | user COMMAND... | stop
#
# The node has two sockets, each a NUMA domain of two cores with two threads: CPUs 0-3 and 4-7. It
# runs Debian's kernel with cgroup v2 under software emulation, and has no network device. It sees
# this machine's /usr and /etc read-only, and shares $CLUSTER_DIR, in which "store" is NFS with
# root_squash, "nperf" must not change, and "pmu" is a private copy. Commands run one at a time,
# with no standard input.
#
#   CLUSTER_DIR, CLUSTER_PLUGSTACK, SLURM_PREFIX   as for cluster.sh
#   CLUSTER_USER   user1 (the default), user2, or reader, who may read all of the store
#   VM_IMAGE       the folder that image.sh has made
set -euo pipefail

DIR=${CLUSTER_DIR:?must name the folder of the cluster}
HERE=$(dirname "$(readlink -f "$0")")
BOOT_SECONDS=240
COMMAND_SECONDS=120
FOR_A_BUSY_HOST="no_timer_check tsc=reliable"
# With fixed addresses, the emulator translates a program once and not at every start.
FOR_SPEED="norandmaps mitigations=off cryptomgr.notests init_on_alloc=0"

write_accounts() {
    local name id=64001
    cp /etc/passwd /etc/group "$DIR"
    for name in user1 user2 reader; do
        echo "$name:x:$id:$id::$DIR/work:/bin/bash" >>"$DIR/passwd"
        echo "$name:x:$((id++)):" >>"$DIR/group"
    done
    echo "readers:x:$id:reader" >>"$DIR/group"
}

# await_answer SECONDS: prints the guest's next line. QEMU removes its file when the guest dies.
await_answer() {
    local answer end=$((SECONDS + $1))
    while [ $SECONDS -lt $end ] && [ -e "$DIR/qemu.pid" ]; do
        read -r -t 5 answer <>"$DIR/line.out" && echo "$answer" && return
    done
    echo "The virtual machine does not answer:" >&2
    tail -n 20 "$DIR/console" >&2
    # Or every later command would wait as long.
    stop
    return 1
}

boot() {
    local shared=local,security_model=none,multidevs=remap more=()
    [ -z "${SLURM_PREFIX:-}" ] ||
        more=(-virtfs "$shared,mount_tag=slurm,path=$SLURM_PREFIX,readonly=on")
    # With a thread for each CPU, they spin for each other on a small host, and the guest can hang.
    qemu-system-x86_64 -accel tcg,thread=single -cpu max,vendor=GenuineIntel,la57=off -m 2G \
        -smp 8,sockets=2,cores=2,threads=2 \
        -object memory-backend-ram,id=m0,size=1G -numa node,memdev=m0,cpus=0-3 \
        -object memory-backend-ram,id=m1,size=1G -numa node,memdev=m1,cpus=4-7 \
        -nodefaults -nic none -display none -no-reboot -daemonize -pidfile "$DIR/qemu.pid" \
        -serial "file:$DIR/console" -serial "pipe:$DIR/line" \
        -virtfs "$shared,mount_tag=usr,path=/usr,readonly=on" \
        -virtfs "$shared,mount_tag=etc,path=/etc,readonly=on" \
        -virtfs "$shared,mount_tag=nperf,path=$DIR/nperf,readonly=on" \
        -virtfs "$shared,mount_tag=cluster,path=$DIR" "${more[@]}" \
        -kernel "$VM_IMAGE/kernel" -initrd "$VM_IMAGE/initrd" \
        -append "console=ttyS0 quiet panic=-1 $FOR_A_BUSY_HOST $FOR_SPEED \
            CLUSTER_DIR=$DIR SLURM_PREFIX=${SLURM_PREFIX:-}"
}

start() {
    umask 022
    write_accounts
    echo "127.0.0.1 localhost node" >"$DIR/hosts"
    cp "$HERE"/{guest.sh,slurm.conf,cgroup.conf} "$DIR"
    echo "${CLUSTER_PLUGSTACK:-}" >"$DIR/plugstack.conf"
    mkfifo "$DIR"/line.{in,out}
    # Whoever reads bats' descriptor 3 would wait for as long as QEMU had it.
    boot 3>&- </dev/null >"$DIR/qemu.out" 2>&1 || { cat "$DIR/qemu.out" >&2 && return 1; }
    await_answer $BOOT_SECONDS >/dev/null
}

run() {
    local request status
    request=$(mktemp -d "$DIR/request.XXXXXX")
    echo "cd ${DIR@Q}/work && exec ${*@Q}" >"$request/command"
    echo "$request" 1<>"$DIR/line.in"
    status=$(await_answer $COMMAND_SECONDS)
    cat "$request/out"
    cat "$request/err" >&2
    return "$status"
}

user() {
    local name=${CLUSTER_USER:-user1}
    run setpriv --reuid "$name" --regid "$name" --init-groups env HOME="$DIR/work" USER="$name" "$@"
}

# QEMU locks the file while it runs, so a stale id ends no other process.
stop() {
    [ ! -s "$DIR/qemu.pid" ] || pkill -KILL --logpidfile --pidfile "$DIR/qemu.pid" || true
    rm -f "$DIR/qemu.pid"
}

case ${1:-} in
start | stop | run | user) "$@" ;;
*) sed -n '2,/^set/s/^# \?//p' "$0" >&2 && exit 2 ;;
esac
