#!/usr/bin/env bats
# Binding and the sets of CPUs, under each of Slurm's task plugins. Nothing here assumes more of
# the machine than two CPUs.
# shellcheck disable=SC2016

load ../helpers
load helpers

setup() {
    [ "$(nproc)" -ge 2 ] || skip "this needs two CPUs"
    ALL=$(</sys/devices/system/cpu/online)
    CPUS=$(getconf _NPROCESSORS_ONLN)
    unset "${!OMP_@}"
}

teardown() {
    stop_nperf_cluster
}

# launch SRUN_ARGUMENT...: runs a step in a job that has the whole node. Sets JOB, and MASKS and
# PLACES to the tasks' CPUs and OMP_PLACES, with ";" between tasks.
launch() {
    local lines
    lines=$(as_user salloc --quiet --exclusive srun "$@" sh -c 'echo $SLURM_PROCID $SLURM_JOB_ID \
        $(grep Cpus_allowed_list /proc/self/status | cut -f2) ${OMP_PLACES:-none}' | sort -n)
    JOB=$(cut -d' ' -f2 <<<"$lines" | uniq)
    MASKS=$(cut -d' ' -f3 <<<"$lines" | paste -sd';')
    PLACES=$(cut -d' ' -f4 <<<"$lines" | paste -sd';')
}

# expand LISTS: every CPU, as often as the lists name it.
expand() {
    tr ',;' '\n' <<<"$1" | awk -F- '{ for (cpu = $1; cpu <= $NF; cpu++) print cpu }' | sort -n | xargs
}

tasks_share_out_the_node() {
    launch --nperf -n2
    same "$(expand "$MASKS")" "$(expand "$ALL")"
    same "$(step_fact "$JOB" 0 bind.plan)" "$MASKS"
    same "$(step_fact "$JOB" 0 bind.decision)" "tasks bound"
    same "$(step_fact "$JOB" 0 step.cpus)" "$ALL"
}

# While another job holds the first core, a job must get and report only CPUs of its own.
neighbours_stay_apart() {
    [ "$(hwloc-calc --number-of core all)" -ge 2 ] || return 0
    local first second
    first=$(submit --nperf -n1 --wrap 'echo started; exec sleep 60')
    eventually grep -qs started "$WORK/$first.out"
    second=$(as_user srun --nperf -n1 printenv SLURM_JOB_ID)
    as_user scancel "$first"
    wait_for_job "$first"
    same "$(expand "$(step_fact "$first" batch job.cpus)")" "$(core_cpus 0)"
    [ "$(expand "$(step_fact "$second" 0 job.cpus)")" != "$(core_cpus 0)" ]
    same "$(step_fact "$second" 0 step.cpus)" "$(step_fact "$second" 0 job.cpus)"
    same "$(step_fact "$second" 0 job.exclusive)" ""
}

core_cpus() {
    expand "$(hwloc-calc --physical-output --intersect pu "core:$1")"
}

@test "with task/cgroup, tasks share out the step's CPUs" {
    need_root
    grep -q :cpuset: /proc/self/cgroup || skip "the private cluster has cgroups only under v1"
    CLUSTER_TASK=task/cgroup start_nperf_cluster
    tasks_share_out_the_node
    neighbours_stay_apart
}

@test "with task/affinity alone, tasks share out the step's CPUs" {
    CLUSTER_TASK=task/affinity CLUSTER_PROCTRACK=proctrack/linuxproc start_nperf_cluster
    tasks_share_out_the_node
    neighbours_stay_apart
}

@test "with task/none, tasks share out the step's CPUs" {
    CLUSTER_TASK=task/none CLUSTER_PROCTRACK=proctrack/pgid start_nperf_cluster
    tasks_share_out_the_node
    neighbours_stay_apart
}

@test "the user's own choice wins, and the tasks are then where Slurm puts them" {
    start_nperf_cluster
    for choice in --cpu-bind=none --hint=nomultithread --distribution=block:cyclic; do
        launch -n1 "$choice"
        expected=$MASKS
        OMP_NUM_THREADS=$CPUS launch --nperf -n1 "$choice"
        same "$MASKS $PLACES" "$expected none"
        same "$(step_fact "$JOB" 0 bind.decision)" "tasks left alone (the job chose its own binding)"
    done
    launch --nperf -n2 --cpu-bind=none
    same "$MASKS" "$ALL;$ALL"
    OMP_PLACES=sockets launch --nperf=bind=threads -n1
    same "$PLACES" sockets
    launch --nperf=bind=off -n2
    same "$(step_fact "$JOB" 0 bind.plan)" ""
}

@test "threads are bound only in an OpenMP task that fills its cores, or on request" {
    start_nperf_cluster
    OMP_NUM_THREADS=$CPUS launch --nperf -n1
    same "$MASKS $PLACES" "$ALL cores"
    OMP_NUM_THREADS=$CPUS launch --nperf=bind=tasks -n1
    same "$PLACES" none
    OMP_NUM_THREADS=$CPUS launch --nperf -n2
    same "$PLACES" "none;none"
    OMP_NUM_THREADS=1 launch --nperf -n1
    same "$PLACES" none
    launch --nperf=bind=threads -n2
    same "$PLACES" "cores;cores"
    launch --nperf --overcommit -n $((CPUS + 1))
    same "$(step_fact "$JOB" 0 bind.decision)" "tasks left alone (more tasks than CPUs)"
}

@test "the batch shell is left alone, its steps are bound, and the record shows where they ran" {
    start_nperf_cluster
    share "$ROOT/tests/slurm/burn.sh"
    job=$(OMP_NUM_THREADS=$CPUS run_job --nperf --exclusive --wrap \
        "grep Cpus_allowed_list /proc/self/status | cut -f2; printenv OMP_PLACES
        srun -n2 $PREFIX/tests/burn.sh 0.6")
    ended_as "$job" COMPLETED 0:0 "$ALL"
    IFS=';' read -ra planned <<<"$(step_fact "$job" 0 bind.plan)"
    IFS=';' read -ra seen <<<"$(step_fact "$job" 0 bind.seen)"
    for task in 0 1; do
        [ -n "${seen[task]}" ]
        for cpu in $(expand "${seen[task]}"); do
            [[ " $(expand "${planned[task]}") " == *" $cpu "* ]]
        done
    done
}
