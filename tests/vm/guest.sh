#!/bin/bash
# Runs inside the virtual machine: starts the NFS server and Slurm, and then runs what vm.sh asks.
set -eu
export PATH=${SLURM_PREFIX:+$SLURM_PREFIX/bin:$SLURM_PREFIX/sbin:}/usr/sbin:/usr/bin
export SLURM_CONF=/run/slurm/slurm.conf
NFS_SERVER=192.0.2.2
ABANDONED_SECONDS=600
trap 'sleep 1; echo o >/proc/sysrq-trigger; sleep 10' EXIT

prepare_system() {
    hostname node
    ip link set lo up
    # getaddrinfo with AI_ADDRCONFIG finds nothing unless there is a second address.
    ip address add 192.0.2.1/32 dev lo
    for file in passwd group hosts; do
        cp "$CLUSTER_DIR/$file" /run
        mount --bind "/run/$file" "/etc/$file"
    done
    # The simulated PMU is a file that several processes map and write, which 9p cannot serve.
    cp -r --preserve=mode "$CLUSTER_DIR/pmu" /run
    mount --bind /run/pmu "$CLUSTER_DIR/pmu"
}

# What systemd would have done. Slurm overlooks the last of the controllers.
prepare_cgroups() {
    local top=/sys/fs/cgroup
    mkdir -p $top/init.scope $top/system.slice/slurmd.service
    echo $$ >$top/init.scope/cgroup.procs
    echo '+cpuset +cpu +memory +pids' | tee $top/{.,system.slice}/cgroup.subtree_control >/dev/null
}

nfs_tool() {
    LD_LIBRARY_PATH=/nfs/lib/x86_64-linux-gnu:/nfs/usr/lib/x86_64-linux-gnu "/nfs/usr/sbin/$1" "${@:2}"
}

# Members of the group "readers" may read all jobs.
serve_store() {
    ip address add $NFS_SERVER/32 dev lo
    mkdir /export
    mount -t tmpfs -o mode=3777,gid="$(getent group readers | cut -d: -f3)" tmpfs /export
    mount -t nfsd nfsd /proc/fs/nfsd
    touch /var/lib/nfs/etab
    nfs_tool exportfs -i -o rw,fsid=0,root_squash,no_subtree_check '*:/export'
    nfs_tool rpc.mountd --no-nfs-version 3
    nfs_tool rpc.nfsd --no-nfs-version 3 --grace-time 10 2
    mount --internal-only -t nfs4 -o vers=4.2,hard,addr=$NFS_SERVER,clientaddr=192.0.2.1 \
        $NFS_SERVER:/ "$CLUSTER_DIR/store"
}

start_slurm() {
    mkdir -p /run/slurm/{state,spool} /run/munge
    cp "$CLUSTER_DIR"/{slurm,cgroup,plugstack}.conf /run/slurm
    (umask 077 && head -c 128 /dev/urandom >/run/munge/key)
    munged --force --key-file=/run/munge/key --log-file=/run/munge/log --seed-file=/run/munge/seed
    slurmctld -c
    (echo $BASHPID >/sys/fs/cgroup/system.slice/slurmd.service/cgroup.procs && exec slurmd -c)
    until [ "$(sinfo -h -o %t)" = idle ]; do sleep 0.2; done
}

# A request is the name of a folder that holds a command; the answer is its exit status.
serve_commands() {
    local request status
    exec 3<>/dev/ttyS1
    stty raw -echo <&3
    echo ready >&3
    while read -r -t $ABANDONED_SECONDS request <&3; do
        status=0
        bash "$request/command" </dev/null >"$request/out" 2>"$request/err" 3>&- || status=$?
        echo "$status" >&3
    done
}

prepare_system
prepare_cgroups
serve_store
start_slurm
# A new NFS server lets nobody open a file at first.
touch "$CLUSTER_DIR/store/ready"
rm "$CLUSTER_DIR/store/ready"
serve_commands
