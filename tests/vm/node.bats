#!/usr/bin/env bats
# On a node like a cluster's: cgroup v2, two sockets with SMT, perf events for root only, and the
# store on NFS that squashes root. Under emulation only shares and counts mean anything, not speeds.
# shellcheck disable=SC2016,SC2030,SC2031,SC2034,SC2154

load ../helpers
load ../slurm/helpers
load ../pmu/helpers

CLUSTER=$ROOT/tests/vm/vm.sh
NFS_SERVER=192.0.2.2/32

need_x86() {
    [ "$(uname -m)" = x86_64 ] || skip "the virtual machine runs this machine's programs, as an x86"
}

setup_file() {
    if would_skip need_x86; then return; fi
    export VM_IMAGE=$BUILD/vm
    install_nperf
    share "$BUILD"/tests/{kernels-gcc-O2,libpmu.so,os-load,record-value}
    mkdir "$CLUSTER_DIR/pmu"
    cd "$CLUSTER_DIR/pmu" || return
    standard_rules icelake | simulate icelake 2 4
    sed -i "s|$BUILD|$PREFIX|" simulated
    printf '[nperf]\nstore=%s\ncounters_command=%s\n' "$STORE" "$PWD/counters" >"$CONFIG"
    start_nperf_cluster
    # A program's first start under emulation takes longer than the plugin waits for it.
    as_user srun --nperf true
}

teardown_file() {
    stop_nperf_cluster
}

setup() {
    need_x86
    KERNELS=$PREFIX/tests/kernels-gcc-O2 LOAD=$PREFIX/tests/os-load
}

teardown() {
    [ -n "${CLUSTER_DIR:-}" ] || return 0
    as_admin sh -c "ip address replace $NFS_SERVER dev lo; scancel --partition=main"
}

# value JOB.STEP ARGUMENT...: what record-value says of the step's record.
value() {
    as_user sh -c "$PREFIX/tests/record-value $STORE/*/${1%.*}/${1#*.}.*.h5 ${*:2}"
}

is_positive() {
    between "$(value "$@" 2>/dev/null)" 1e-9 1e99 2>/dev/null
}

last_job() {
    as_admin sh -c 'squeue --noheader --states=all --format=%i --sort=-i | head -n 1'
}

# masks SRUN_ARGUMENT...: the CPUs of each task, in a job that has the whole node.
masks() {
    as_user salloc --quiet --exclusive srun --nperf=counters=off --label "$@" \
        grep Cpus_allowed_list /proc/self/status | sort -n | cut -f2 | xargs
}

missing_reason() {
    xpath "$1" "/job/metrics/metric[@name='$2']/@missing"
}

# Slurm has drained nothing, and has removed the cgroups of all steps.
node_is_clean() {
    nodes_are_up && no_collector_runs && [ -z "$(as_admin find /sys/fs/cgroup -name 'step_*')" ]
}

@test "the node is what these tests take it for" {
    same "$(as_admin cat /proc/sys/kernel/perf_event_paranoid \
        /sys/devices/system/{node/node1/cpulist,cpu/cpu4/topology/thread_siblings_list} | xargs)" \
        "3 4-7 4-5"
    same "$(as_admin stat --file-system --format=%T /sys/fs/cgroup "$STORE" | xargs)" "cgroup2fs nfs"
    same "$(as_admin sh -c "touch $STORE/root && stat -c %u $STORE/root && rm $STORE/root")" 65534
}

@test "tasks get whole cores, and none straddles the sockets" {
    same "$(masks --ntasks=2)" "0-3 4-7"
    same "$(masks --ntasks=4)" "0-1 2-3 4-5 6-7"
    same "$(masks --ntasks=3 | xargs -n 1 | grep -cxE '0-1|2-3|0-3|4-5|6-7|4-7')" 3
}

@test "OpenMP threads get a core each" {
    as_user env OMP_NUM_THREADS=4 OMP_DISPLAY_AFFINITY=true OMP_AFFINITY_FORMAT='on %A' \
        srun --nperf=counters=off --cpus-per-task=8 "$KERNELS" pi 0.2 2>"$CLUSTER_DIR/threads"
    same "$(grep '^on ' "$CLUSTER_DIR/threads" | sort | xargs)" "on 0-1 on 2-3 on 4-5 on 6-7"
}

# triad_with_memory_in DOMAIN: runs on the first socket, and prints the summary's path.
triad_with_memory_in() {
    as_user env OMP_NUM_THREADS=1 srun --nperf=counters=off --cpus-per-task=2 --mem=400 \
        --mem-bind="map_mem:$1" "$KERNELS" triad 6 65536 >&2 && summarize last
}

@test "code is sampled though users may not, and local memory is no finding" {
    summary=$(triad_with_memory_in 0)
    within "$(metric "$summary" time_sampled)" "$(metric "$summary" cpu_busy)" 0.3
    between "$(metric "$summary" time_stream)" 0.2 1.1
    between "$(metric "$summary" memory_peak)" 60e6 100e6
    between "$(metric "$summary" memory_remote)" 0 0.1
    grep -q triad "$summary"
    run ! grep -q numa-placement "$summary"
}

@test "memory on the other socket is numa-placement" {
    summary=$(triad_with_memory_in 1)
    between "$(metric "$summary" memory_remote)" 0.9 1
    same "$(xpath "$summary" "count(/job/findings/finding[@pattern='numa-placement'])")" 1
}

@test "outside Slurm, a user is told why there are no code samples" {
    user_nperf run --machine icelake-8360y --set counters=off -- true
    summary=$(summarize last)
    same "$(missing_reason "$summary" time_sampled)" no-permission
}

# neighbour USER CPUS: a job that stays until $WORK/leave exists.
neighbour() {
    CLUSTER_USER=$1 submit --nperf=code=off --cpus-per-task="$2" \
        --wrap 'until [ -e leave ]; do sleep 1; done'
}

@test "a socket's memory traffic goes only to a job that has all of the socket" {
    need_simulator
    whole=$(neighbour user1 4) half=$(neighbour user1 2) other=$(neighbour user2 2)
    eventually is_positive "$whole.batch" max memory_bandwidth
    eventually is_positive "$half.batch" max miss_bandwidth
    CLUSTER_USER=user2 eventually is_positive "$other.batch" max miss_bandwidth
    touch "$WORK/leave"
    wait_for_job "$whole,$half,$other"
    same "$(value "$whole.batch" fact job.cpus)" 0-3
    within "$(metric "$(summarize "$whole")" memory_bandwidth)" 96e9 0.1
    same "$(value "$half.batch" fact missing.memory_bandwidth)" shared
    for summary in "$(summarize "$half")" "$(CLUSTER_USER=user2 summarize "$other")"; do
        same "$(missing_reason "$summary" energy)" shared
        # The estimate from the two CPUs' own cache misses.
        within "$(metric "$summary" memory_bandwidth)" "2 * 50e6 * 64" 0.1
        within "$(metric "$summary" flop_rate)" 84e9 0.1
    done
}

@test "a job ends with whole records on NFS, which only its user and the readers can open" {
    job=$(run_job --nperf --ntasks=2 --wrap 'srun echo own; exit 3')
    ended_as "$job" FAILED 3:0 $'own\nown'
    same "$(value "$job.0" fact step.complete)$(value "$job.batch" fact step.exit)" 13
    grep -q "^nperf: .* report .*$job" "$WORK/$job.err"
    eventually node_is_clean
    same "$(xpath "$(CLUSTER_USER=reader summarize "$job")" /job/@id)" "$job"
    CLUSTER_USER=user2 run -1 user_nperf report "$job"
    run ! as_admin ls "$STORE/64001"
}

@test "root, whom the server squashes, finds the store sound and counts everybody's jobs" {
    CLUSTER_USER=user2 as_user srun --nperf=counters=off true
    as_admin "$PREFIX/bin/nperf" doctor >"$CLUSTER_DIR/doctor"
    grep -q '^ok  *store ' "$CLUSTER_DIR/doctor"
    as_admin "$PREFIX/bin/nperf" cluster --sacct none --format xml >"$CLUSTER_DIR/cluster.xml"
    same "$(xpath "$CLUSTER_DIR/cluster.xml" /cluster/@jobs)" \
        "$(CLUSTER_USER=reader as_user find "$STORE" -path "$STORE/6400?/*/*.h5" -printf '%h\n' |
            sort -u | wc -l)"
}

@test "the step's cgroup has a daemon's time, and tells memory from the cache of NFS" {
    as_user srun --nperf=counters=off,code=off sh -c "$LOAD daemon 2 | cat
        dd if=/dev/zero of=$STORE/zeros bs=1M count=50 status=none
        $LOAD hold 30 share 30 fork 3 rest 2.6; rm $STORE/zeros"
    step=$(last_job).0
    between "$(value "$step" total cpu_busy task 0)" 1.9 100
    within "$(value "$step" max memory_used)" 60e6 0.15
    between "$(value "$step" max memory_cache)" 50e6 80e6
    within "$(value "$step" total io_write)" $((50 << 20)) 0.05
}

@test "a step that runs out of memory has a whole record, with a peak at its limit" {
    run ! as_user srun --nperf=counters=off --mem=100 "$LOAD" hold 300
    step=$(last_job).0
    same "$(value "$step" fact step.complete) $(value "$step" fact step.exit)" "1 137"
    within "$(value "$step" max memory_used)" $((100 << 20)) 0.15
    eventually node_is_clean
}

@test "a job is recorded while it is suspended, and to its end when it is cancelled" {
    job=$(submit --nperf=counters=off --wrap 'setsid sleep 1000 & touch began; wait')
    eventually test -e "$WORK/began"
    as_admin scontrol suspend "$job"
    eventually is_positive "$job.batch" total suspended
    as_admin scontrol resume "$job"
    as_admin scancel "$job"
    wait_for_job "$job"
    same "$(value "$job.batch" fact step.complete)" 1
    eventually node_is_clean
}

# step_survives COMMAND: the command runs in the step once there is a record.
step_survives() {
    run -7 --separate-stderr as_user srun --quiet --nperf=counters=off sh -c \
        "until ls $STORE/*/\$SLURM_JOB_ID/*.h5 >/dev/null 2>&1; do sleep 0.2; done
        $1; echo own; exit 7"
    same "$output" own
    grep -qx "nperf: the record is incomplete: the collector did not finish in time" <<<"$stderr"
    eventually node_is_clean
}

@test "a stopped collector neither holds up the step's end nor stays" {
    step_survives 'kill -STOP $(pgrep -x nperf-collect)'
    between "$(value "$(last_job).0" rows)" 1 1000
}

@test "jobs that end while the NFS server is gone are their own, and what was written opens" {
    before=$(submit --nperf --wrap 'until [ -e gone ]; do sleep 0.5; done; echo own; exit 6')
    eventually is_positive "$before.batch" rows
    as_admin ip address delete $NFS_SERVER dev lo
    touch "$WORK/gone"
    during=$(run_job --nperf --wrap 'srun echo own; exit 7')
    wait_for_job "$before"
    eventually node_is_clean
    ended_as "$before" FAILED 6:0 own
    ended_as "$during" FAILED 7:0 own
    as_admin ip address add $NFS_SERVER dev lo
    is_positive "$before.batch" rows
}
