#!/usr/bin/env bats
# The operating-system source on a real Slurm, with cgroups where the cluster has them.

load ../helpers
load helpers

setup_file() {
    CLUSTER_NODE_SIZE="Sockets=1 CoresPerSocket=$(nproc) ThreadsPerCore=1" start_nperf_cluster
    share "$BUILD/tests/os-load"
    export LOAD=$PREFIX/tests/os-load OPTION=--nperf=counters=off,code=off
}

teardown_file() {
    stop_nperf_cluster
}

newest_record() {
    find "$STORE" -name '*.h5' ! -name '.*' -printf '%T@ %p\n' | sort -n | tail -n 1 | cut -d' ' -f2
}

value() {
    "$BUILD/tests/record-value" "$(newest_record)" "$@"
}

need_cgroups() {
    as_admin scontrol show config | grep -q proctrack/cgroup || skip "the cluster has no cgroups"
}

@test "each task has its own CPU time, up to its exit" {
    as_user srun -n2 --overcommit "$OPTION" sh -c "exec $LOAD spin 0.\$((3 + 4 * SLURM_LOCALID))"
    within "$(value total cpu_busy)" 1 0.06
    within "$(value total cpu_busy task 0)" 0.3 0.12
    within "$(value total cpu_busy task 1)" 0.7 0.08
    within "$(value total cpu_busy cpu)" 1 0.08
}

@test "a step that ends before its first sample has its time and memory" {
    as_user srun "$OPTION,interval=4" "$LOAD" spin 0.3 hold 100
    between "$(value total cpu_busy)" 0.28 0.9
    within "$(value max memory_used)" 100e6 0.1
}

@test "the batch step does not count the work of its steps" {
    job=$(run_job "$OPTION" --wrap "srun $LOAD spin 0.6; sleep 0.1")
    [ "$(records "$job" | wc -l),$(value fact step.id)" = 2,batch ]
    between "$(value total cpu_busy cpu)" 0 0.2
}

@test "a daemon is found through the cgroup, and belongs to its task" {
    need_cgroups
    as_user srun -n2 --overcommit "$OPTION,interval=0.05" \
        sh -c "$LOAD daemon 0.\$((6 * SLURM_LOCALID)) | cat"
    within "$(value total cpu_busy task 1)" 0.6 0.15
    between "$(value total cpu_busy task 0)" 0 0.1
}

@test "the cgroup tells memory from page cache" {
    need_cgroups
    [ "$(stat -f -c %T "$WORK")" != tmpfs ] || skip "the working folder is in memory"
    as_user srun "$OPTION" sh -c "dd if=/dev/zero of=zeros bs=1M count=100 status=none
        $LOAD hold 30 share 30 fork 3 rest 2.6" # the kernel's statistics may lag by 2 s
    within "$(value max memory_used)" 60e6 0.15
    between "$(value max memory_cache)" 95e6 130e6
    within "$(value total io_write)" $((100 << 20)) 0.05
}

@test "scontrol suspend shows as suspended, not as waiting for I/O" {
    job=$(submit "$OPTION" --wrap "touch began; while [ ! -e resumed ]; do sleep 0.1; done")
    eventually test -e "$WORK/began"
    as_admin scontrol suspend "$job"
    sleep 3.5 # Slurm freezes the job 2 s after a SIGTSTP
    as_admin scontrol resume "$job"
    touch "$WORK/resumed"
    wait_for_job "$job"
    between "$(value total suspended)" 1 10
    between "$(value total io_wait)" 0 0.6
}

@test "the collector has only the user's ids, and the user cannot look into it" {
    need_root
    # shellcheck disable=SC2016
    run -0 as_user srun "$OPTION" sh -c 'sleep 0.3; cd /proc/$(pgrep -nx nperf-collect)
        grep -E "^(Uid|Gid|Groups|CapPrm)" status | cut -f2- | xargs; cat oom_score_adj
        ls fd 2>/dev/null || echo closed'
    [[ ${lines[0]} =~ ^(64001\ ){8,9}0+$ ]]
    [ "${lines[1]},${lines[2]}" = 0,closed ]
}
