#!/usr/bin/env bats
# From sbatch to a finding, for real programs. tests/bench/verdicts.sh has many more, and judges the
# verdict itself; that needs a machine on which nothing else takes the CPUs.

load ../helpers
load helpers
load ../workloads/cluster
load ../workloads/cases

setup_file() {
    need_root
    start_workload_cluster
}

teardown_file() {
    stop_nperf_cluster
}

@test "a triad is at the memory roof, and two hours are too much for it" {
    [ -e "$BUILD/obj/with-zydis-1" ] || skip "this build decodes no loops"
    judge_case stream +memory-bandwidth "$(time_limit 120)" 'workload stream 3.5'
    user_nperf report last | grep -q -- --time=0:05:00
}

@test "uneven ranks that spin in MPI are out of balance" {
    (($(lscpu --parse=core,socket | grep -v '^#' | sort -u | wc -l) >= 2)) || skip "this needs two cores"
    judge_case uneven +load-imbalance '--ntasks=2 --hint=nomultithread' \
        'srun --mpi=pmix mpi-workload 3 4e6 6'
}

@test "a job that sleeps is idle, and one that ends at once gets no verdict" {
    judge_case sleep idle --ntasks=1 'sleep 2.3'
    judge_case instant too-short --ntasks=1 true
}
