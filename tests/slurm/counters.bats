#!/usr/bin/env bats
# From sbatch to the verdict, through the real liblikwid over the simulated PMU.

load ../helpers
load helpers
load ../pmu/helpers

CPUS=$(nproc --all)

need_simulated_node() {
    need_simulator
    ((CPUS <= 256 && $(nproc) == CPUS)) || skip "this needs all of at most 256 CPUs"
}

setup_file() {
    if would_skip need_simulated_node; then return; fi
    install_nperf
    mkdir "$CLUSTER_DIR/pmu"
    # The node as one socket, whatever this machine has.
    CLUSTER_NODE_SIZE="Sockets=1 CoresPerSocket=$CPUS ThreadsPerCore=1" \
        start_nperf_cluster "collect_command=$CLUSTER_DIR/pmu/collect"
}

teardown_file() {
    stop_nperf_cluster
}

setup() {
    need_simulated_node
}

# The node does 96 Gflop/s on each core, and 100 GB/s. Standard input has further rules.
prepare_node() {
    cd "$CLUSTER_DIR/pmu" || return
    rm -rf machine
    { printf 'fixed %s 0 255\n' '0 6e9' '1 3e9' '2 1' && cat; } | simulate icelake 1 "$CPUS"
    printf '[nperf]\nstore=%s\nruntime_dir=%s\ncounters_command=%s\n' \
        "$STORE" "$PWD/run" "$PWD/counters" >"$CONFIG"
    install -m 644 /dev/stdin "$PREFIX/tests/node.xml" <<EOF
<machine version="1" name="simulated" cpu_model="simulated" sockets="1" cores="$CPUS" numa_domains="1">
  <ceiling name="flops_dp" cores="1" value="96e9" source="script"/>
  <ceiling name="flops_dp" cores="$CPUS" value="$((CPUS * 96))e9" source="script"/>
  <ceiling name="memory" cores="$CPUS" value="100e9" source="script"/>
</machine>
EOF
}

teardown() {
    stop_owner
}

# Keeps all CPUs busy, in two steps inside the batch step, and prints the summary's path.
summarize_busy_job() {
    local job
    job=$(submit --nperf=code=off --exclusive --ntasks="$CPUS" <<'EOF'
#!/bin/sh
for step in 0 1; do
    srun sh -c 'timeout 2 sh -c "while :; do :; done"; true'
done
EOF
    )
    # Asking Slurm ten times a second would take a tenth of the CPUs from the job.
    sleep 4.5
    wait_for_job "$job" && [ "$(job_field "$job" ExitCode)" = 0:0 ] && nodes_are_up &&
        summarize "$job" --machine "$PREFIX/tests/node.xml"
}

# The counts are scripted, but the CPU time is real. Where other programs took a tenth of it, that
# may cost the job more, and the pattern is only one of the findings.
check_verdict() {
    [ "$(xpath "$1" "count(/job/findings/finding[@pattern='$2'])")" = 1 ]
    if between "$(metric "$1" runqueue_wait)" 0 "$((CPUS * 10))e-2"; then
        [ "$(verdict "$1")" = "$2" ]
    else
        echo "# the machine is too busy to check the verdict itself" >&3
    fi
}

@test "a job scripted at the memory roof is memory-bound" {
    printf '%s\n' "core 40c7 $((1000000000 / CPUS)) 0 255" 'imc 0f04 125e6 0 7' \
        'imc 3004 62.5e6 0 7' 'energy 611 200 0 0' | prepare_node
    cd "$CLUSTER_DIR/pmu"
    summary=$(summarize_busy_job)
    check_verdict "$summary" memory-bandwidth
    within "$(metric "$summary" memory_bandwidth)" 96e9 0.01
    within "$(metric "$summary" flop_rate)" 8e9 0.01
    within "$(metric "$summary" ipc)" 2 0.01
    [ "$(xpath "$summary" "/job/metrics/metric[@name='flop_rate']/@source")" = counter ]
}

@test "a job scripted at the flop roof is compute-bound" {
    printf '%s\n' 'core 40c7 11.5e9 0 255' 'imc 0f04 1e6 0 7' | prepare_node
    cd "$CLUSTER_DIR/pmu"
    summary=$(summarize_busy_job)
    check_verdict "$summary" compute-bound
    within "$(metric "$summary" flop_rate)" "$CPUS * 92e9" 0.01
    within "$(metric "$summary" memory_bandwidth)" 512e6 0.01
    within "$(metric "$summary" vector_share)" 1 0.01
}

@test "the owner outlives the step that started it, in none of Slurm's cgroups" {
    standard_rules icelake | prepare_node
    cd "$CLUSTER_DIR/pmu"
    as_user srun --nperf sleep 1 &
    soon is_counting
    owner=$(owner_processes | head -n 1)
    # Stopped, it cannot end by itself, however long the step takes to finish.
    kill -STOP "$owner"
    wait $!
    cgroups=$(cat "/proc/$owner/cgroup")
    kill -CONT "$owner"
    [[ $cgroups != *@(job|step)_* ]]
}
