#!/bin/bash
# A private, real Slurm cluster on this machine, for the tests, the benchmarks and the demo.
#
#   cluster.sh start           returns when all nodes are idle
#   cluster.sh run COMMAND...  runs a command inside, as whoever started the cluster
#   cluster.sh user COMMAND... the same as an unprivileged user, in $CLUSTER_DIR/work
#   cluster.sh stop            ends everything inside; the caller removes $CLUSTER_DIR
#
# It has its own munge key and its own network (loopback only), PID, IPC, mount and cgroup
# namespaces, so any number can run at once. Started by root, it has the accounts user1 and user2;
# otherwise the caller is its only user and Slurm runs without cgroups.
#
#   CLUSTER_DIR        its folder: required, short (it holds sockets), reachable by all users
#   CLUSTER_USER       user1 (the default) or user2
# For "start" only:
#   CLUSTER_NODES      how many nodes, named n1, n2...; default 1. They share this machine's CPUs.
#   CLUSTER_NODE_SIZE  like "Sockets=1 CoresPerSocket=32"; the default is this machine's
#   CLUSTER_PLUGSTACK  the content of plugstack.conf
#   CLUSTER_CONF       more lines for slurm.conf
#   CLUSTER_PROCTRACK, CLUSTER_TASK, CLUSTER_JOBACCT   plugins, like "proctrack/linuxproc"
#   CLUSTER_PREPARE    a shell command to run inside, after munged and before Slurm starts
#   SLURM_PREFIX       where Slurm is installed; the default is where sbatch is found.
#                      For several nodes, it must have been built with --enable-multiple-slurmd.
set -euo pipefail

DIR=${CLUSTER_DIR:?must name the folder of the cluster}
NODES=${CLUSTER_NODES:-1}
SELF=$(readlink -f "$0")
CONTROLLER_PORT=6817
V1_CONTROLLERS=(cpuset memory freezer devices cpuacct)
PATH=$PATH:/usr/sbin:/sbin

is_root() {
    [ -e "$DIR/passwd" ]
}

# retry SECONDS COMMAND...
retry() {
    local end=$((SECONDS + $1))
    until "${@:2}"; do
        [ $SECONDS -lt $end ] || return 1
        sleep 0.03
    done
}

# The folder of this process's cgroup for a v1 controller.
own_cgroup() {
    echo "/sys/fs/cgroup/$1$(awk -F: -v name="$1" '$2 == name { print $3 }' /proc/self/cgroup)"
}

can_use_cgroups() {
    local controller
    is_root || return
    for controller in "${V1_CONTROLLERS[@]}"; do
        grep -q ":$controller:" /proc/self/cgroup && [ -w "$(own_cgroup "$controller")/tasks" ] ||
            return
    done
}

write_accounts() {
    cp /etc/passwd /etc/group "$DIR"
    for number in 1 2; do
        echo "user$number:*:6400$number:6400$number::$DIR/work:/bin/bash" >>"$DIR/passwd"
        echo "user$number:x:6400$number:" >>"$DIR/group"
    done
}

write_configuration() {
    local proctrack=proctrack/linuxproc task=task/affinity size=${CLUSTER_NODE_SIZE:-}
    if can_use_cgroups; then
        proctrack=proctrack/cgroup task=task/cgroup,task/affinity
        printf '%s\n' CgroupPlugin=cgroup/v1 ConstrainCores=yes ConstrainRAMSpace=yes \
            >"$DIR/cgroup.conf"
    fi
    if [ -z "$size" ]; then
        size=$("$DIR/slurm/sbin/slurmd" -C 2>/dev/null |
            grep -oE '\b(CPUs|Boards|SocketsPerBoard|CoresPerSocket|ThreadsPerCore)=[0-9]+' | xargs)
    fi
    cat >"$DIR/slurm.conf" <<END
ClusterName=private
SlurmctldHost=$(uname -n | cut -d. -f1)(127.0.0.1)
SlurmctldPort=$CONTROLLER_PORT
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$DIR/munge.socket
StateSaveLocation=$DIR/state
SlurmdSpoolDir=$DIR/spool/%n
TmpFS=$DIR/tmp/%n
SlurmctldPidFile=$DIR/state/slurmctld.pid
SlurmdPidFile=$DIR/state/%n.pid
SlurmctldLogFile=$DIR/log/slurmctld.log
SlurmdLogFile=$DIR/log/%n.log
PlugStackConfig=$DIR/plugstack.conf
ProctrackType=${CLUSTER_PROCTRACK:-$proctrack}
TaskPlugin=${CLUSTER_TASK:-$task}
JobAcctGatherType=${CLUSTER_JOBACCT:-jobacct_gather/linux}
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=500
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,bf_interval=1
MpiDefault=none
MailProg=/bin/true
ReturnToService=2
KillWait=2
SlurmdParameters=config_overrides
${CLUSTER_CONF:-}
END
    for number in $(seq "$NODES"); do
        install -d "$DIR/spool/n$number"
        install -d -m 1777 "$DIR/tmp/n$number"
        echo "NodeName=n$number NodeAddr=127.0.0.1 Port=$((6900 + number)) $size" \
            "RealMemory=256000"
    done >>"$DIR/slurm.conf"
    echo "PartitionName=main Nodes=ALL Default=YES DefaultTime=60 State=UP" >>"$DIR/slurm.conf"
    echo "${CLUSTER_PLUGSTACK:-}" >"$DIR/plugstack.conf"
    echo "ProfileHDF5Dir=$DIR/profile" >"$DIR/acct_gather.conf"
    grep -q acct_gather_profile/hdf5 "$DIR/slurm.conf" || rm "$DIR/acct_gather.conf"
}

# These become the roots of the cgroup namespace, so Slurm sees no cgroup but ours.
enter_new_cgroups() {
    local controller parent cgroup
    for controller in "${V1_CONTROLLERS[@]}"; do
        parent=$(own_cgroup "$controller")
        mktemp -d "$parent/private-slurm.XXXXXX" >>"$DIR/cgroups"
        cgroup=$(tail -n 1 "$DIR/cgroups")
        chmod 755 "$cgroup"
        if [ "$controller" = cpuset ]; then
            cat "$parent/cpuset.cpus" >"$cgroup/cpuset.cpus"
            cat "$parent/cpuset.mems" >"$cgroup/cpuset.mems"
        fi
        echo $$ >"$cgroup/cgroup.procs"
    done
}

enter_namespaces() {
    local more=(--user --map-current-user --keep-caps)
    echo $$ >"$DIR/state/outer.pid"
    if is_root; then more=(--cgroup); fi
    if can_use_cgroups; then enter_new_cgroups; fi
    exec unshare "${more[@]}" --net --ipc --mount --pid --fork --kill-child --mount-proc \
        "$SELF" init "$DIR"
}

mount_private_files() {
    local controller
    [[ $DIR == /dev/shm/* ]] || mount -t tmpfs tmpfs /dev/shm
    is_root || return 0
    mount --bind "$DIR/passwd" /etc/passwd
    mount --bind "$DIR/group" /etc/group
    [ -e "$DIR/cgroups" ] || return 0
    mount -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup
    for controller in "${V1_CONTROLLERS[@]}"; do
        mkdir "/sys/fs/cgroup/$controller"
        mount -t cgroup -o "$controller" cgroup "/sys/fs/cgroup/$controller"
    done
}

controller_listens() {
    [ -n "$(ss -Hltn "sport = $CONTROLLER_PORT")" ]
}

# The cluster's PID 1.
init() {
    local daemon=(setpriv --inh-caps=-all --ambient-caps=-all)
    ip link set lo up
    # getaddrinfo with AI_ADDRCONFIG finds nothing unless there is a second address.
    ip address add 192.0.2.1/32 dev lo
    mount_private_files
    export SLURM_CONF=$DIR/slurm.conf
    (umask 077 && head -c 128 /dev/urandom >"$DIR/munge.key")
    "${daemon[@]}" munged --force --key-file="$DIR/munge.key" --socket="$DIR/munge.socket" \
        --pid-file="$DIR/state/munged.pid" --seed-file="$DIR/state/munged.seed" \
        --log-file="$DIR/log/munged.log"
    "${daemon[@]}" bash -ec "${CLUSTER_PREPARE:-}"
    "${daemon[@]}" "$DIR/slurm/sbin/slurmctld" -c -i -D >"$DIR/log/slurmctld.out" 2>&1 &
    retry 30 controller_listens
    for number in $(seq "$NODES"); do
        "${daemon[@]}" "$DIR/slurm/sbin/slurmd" -c -D -N "n$number" >"$DIR/log/n$number.out" 2>&1 &
    done
    touch "$DIR/state/started"
    while true; do
        sleep infinity &
        wait $! || true
    done
}

# Fails unless the recorded process is still this cluster's, since process ids are reused.
init_pid() {
    local pid
    [ -s "$DIR/state/outer.pid" ] && pid=$(pgrep -P "$(<"$DIR/state/outer.pid")") &&
        grep -qszxF -- "$DIR" "/proc/$pid/cmdline" && echo "$pid"
}

is_stopped() {
    ! init_pid >/dev/null
}

run() {
    local pid more=()
    pid=$(init_pid) || { echo "no cluster runs in $DIR" >&2 && return 1; }
    is_root || more=(--user --preserve-credentials)
    nsenter --target "$pid" "${more[@]}" --net --ipc --mount --pid \
        env --chdir="$DIR/work" PWD="$DIR/work" SLURM_CONF="$DIR/slurm.conf" TMPDIR="$DIR/tmp" \
        PATH="$DIR/slurm/bin:/usr/local/bin:/usr/bin:/bin" "$@"
}

user() {
    local name=${CLUSTER_USER:-user1} become=()
    if is_root; then
        become=(setpriv --reuid "$name" --regid "$name" --init-groups)
    else
        name=$(id -un)
    fi
    run "${become[@]}" env -u XDG_DATA_HOME HOME="$DIR/work" USER="$name" LOGNAME="$name" "$@"
}

remove_cgroup() {
    [ ! -d "$1" ] || find "$1" -depth -type d -exec rmdir {} + 2>/dev/null
}

stop() {
    local pid cgroup
    # The kernel ends all processes of a PID namespace with its first.
    if pid=$(init_pid); then
        kill -KILL "$pid"
        retry 10 is_stopped
    fi
    [ -e "$DIR/cgroups" ] || return 0
    while read -r cgroup; do
        retry 10 remove_cgroup "$cgroup" || echo "cannot remove $cgroup" >&2
    done <"$DIR/cgroups"
    rm "$DIR/cgroups"
}

has_started_or_died() {
    [ -e "$DIR/state/started" ] || [ ! -d "/proc/$1" ]
}

nodes_are_idle() {
    [ "$(run timeout 5 sinfo -hN -o %t 2>/dev/null | grep -cx idle)" = "$NODES" ]
}

close_descriptors() {
    local path
    for path in /proc/self/fd/*; do
        if [ "${path##*/}" -gt 2 ]; then eval "exec ${path##*/}>&-"; fi
    done
}

start() {
    is_stopped || { echo "a cluster already runs in $DIR" >&2 && return 1; }
    umask 022
    rm -rf "$DIR"/{state,log,spool,slurm}
    install -d "$DIR" "$DIR"/{state,log,profile}
    install -d -m 1777 "$DIR"/{work,tmp}
    ln -s "${SLURM_PREFIX:-$(dirname "$(readlink -f "$(command -v sbatch)")")/..}" "$DIR/slurm"
    if [ "$(id -u)" = 0 ]; then write_accounts; fi
    write_configuration
    # Whoever reads our output would wait for ever if the daemons inherited it.
    (close_descriptors && exec setsid "$SELF" enter) </dev/null >"$DIR/log/init.out" 2>&1 &
    retry 90 has_started_or_died $! && ! is_stopped && retry 30 nodes_are_idle && return
    echo "The cluster did not start:" >&2
    tail -n 8 "$DIR"/log/*.out >&2
    stop
    return 1
}

# Whatever Slurm job this script may itself be running in is none of the cluster's business.
for variable in "${!SLURM_@}" "${!SBATCH_@}" "${!SRUN_@}" "${!SALLOC_@}"; do
    [ "$variable" = SLURM_PREFIX ] || unset "$variable"
done

case ${1:-} in
start | stop | run | user | init) "$@" ;;
enter) enter_namespaces ;;
*) sed -n '2,/^set/s/^# \?//p' "$SELF" >&2 && exit 2 ;;
esac
