# Real programs and the verdicts that they should get. all_cases calls, for each,
#   verdict_case NAME EXPECTED 'SBATCH OPTIONS' COMMAND [PREPARATION]
# which the caller defines. The preparation is shell text, and runs in the job's folder before it.
# shellcheck shell=bash disable=SC2016

# shellcheck source=tests/workloads/inputs.bash
. "$ROOT/tests/workloads/inputs.bash"
# shellcheck source=tests/pmu/helpers.bash
. "$ROOT/tests/pmu/helpers.bash"

FAULTS='load-imbalance|synchronization|serial|oversubscription|bad-affinity|numa-placement|idle'
FAULTS+='|stall|io-bound|memory-overrequest|memory-growth|time-overrequest'

numpy_loop() {
    echo "/usr/bin/python3 -c 'import numpy, time; $1; end = time.time() + 4
while time.time() < end: $2'"
}

# time_limit MINUTES: options for a limit, with what Slurm itself tells a job of it since 23.02.
time_limit() {
    echo "--time=$1" \
        "--export=ALL,SLURM_JOB_START_TIME=$EPOCHSECONDS,SLURM_JOB_END_TIME=$((EPOCHSECONDS + 60 * $1))"
}

can_simulate() (
    # shellcheck disable=SC2317
    skip() { exit 1; }
    set +o pipefail
    need_simulator && (($(nproc) <= 256 && $(nproc) == $(nproc --all)))
)

# count_on_simulator RULE...: all later jobs are counted on a simulated node of one socket, whose
# eight channels can move 100 GB/s, or 195e6 lines each.
count_on_simulator() {
    mkdir -p "$CLUSTER_DIR/pmu" && cd "$CLUSTER_DIR/pmu" || return
    stop_owner
    rm -rf machine
    printf '%s 0 255\n' 'fixed 0 4e9' 'fixed 1 3e9' 'fixed 2 1' 'fixed 3 15e9' 'core 00c4 600e6' "$@" |
        simulate icelake 1 "$(nproc)"
    printf '[nperf]\nstore=%s\nruntime_dir=%s\ncounters_command=%s\n' \
        "$STORE" "$PWD/run" "$PWD/counters" >"$CONFIG"
    install -m 644 /dev/stdin node.xml <<END
<machine version="1" name="simulated" cpu_model="simulated" sockets="1" cores="$(nproc)" numa_domains="1">
  <ceiling name="flops_dp" cores="$(nproc)" value="$(($(nproc) * 96))e9" source="script"/>
  <ceiling name="memory" cores="$(nproc)" value="100e9" source="script"/>
</machine>
END
    set_plugin_arguments "collect_command=$PWD/collect"
}

code_cases() {
    verdict_case stream memory-bandwidth "$two" 'srun workload stream 5'
    verdict_case stream-one memory-bandwidth "$one" 'workload stream 5'
    verdict_case numpy-add memory-bandwidth "$one --mem=1200" \
        "$(numpy_loop 'a = numpy.ones(40000000); b = a + a' 'a += b')"
    verdict_case in-cache cache-bandwidth "$two" 'srun workload cache 3'
    verdict_case dense compute-bound "$two" 'srun workload dense 3'
    verdict_case dgemm compute-bound "$two" "$(numpy_loop 'a = numpy.ones((1500, 1500))' 'a @ a')"
    verdict_case integer core-bound "$two" 'srun workload integer 3'
    verdict_case recurrence scalar-code "$two" 'srun workload scalar 3'
    verdict_case divide expensive-instructions "$two" 'srun workload divide 3'
    verdict_case functions expensive-instructions "$one" 'workload functions 2.5'
    verdict_case columns memory-latency "$one" 'workload columns 3'
    verdict_case chase memory-latency "$two" 'srun workload chase 4'
    verdict_case python instruction-overhead "$one" "$(numpy_loop pass 'sum(i * i for i in range(9999))')"
    verdict_case gzip core-bound "$one" 'timeout 3 sh -c "while gzip -9 </usr/bin/bash >/dev/null; do :; done"'
}

parallel_cases() {
    local mpi='srun --mpi=pmix mpi-workload'
    verdict_case uneven-threads load-imbalance "$two" 'srun workload uneven 3'
    verdict_case uneven-spinning load-imbalance "$two" 'OMP_WAIT_POLICY=active workload uneven 3'
    verdict_case even-threads scalar-code "$two" 'srun workload even 3'
    verdict_case uneven-ranks load-imbalance "$ranks" "$mpi 4 1e6 6"
    verdict_case uneven-mpirun load-imbalance "$ranks" \
        'env -u SRUN_CPUS_PER_TASK mpirun mpi-workload 4 1e6 6'
    verdict_case even-ranks scalar-code "$ranks" "$mpi 4 4e6 1.05"
    verdict_case early-task load-imbalance "$ranks" 'srun sh -c "workload scalar \$((1 + 3 * SLURM_PROCID))"'
    verdict_case reductions synchronization "$ranks" "$mpi 4 10 1"
    verdict_case barriers synchronization "$two" 'srun workload barriers 3'
    verdict_case lock synchronization "$two" 'srun workload lock 3'
    verdict_case one-thread serial "$two" 'workload one-thread 3'
    verdict_case amdahl serial "$two" 'workload one-thread 4 scalar 1'
    verdict_case short-setup scalar-code "$two" 'workload one-thread 0.5 scalar 4'
    verdict_case eight-threads oversubscription "$two" 'OMP_NUM_THREADS=8 workload scalar 3'
    verdict_case one-cpu bad-affinity "$two" \
        'taskset -c "$(grep -oP "Cpus_allowed_list:\s*\K\d+" /proc/self/status)" workload scalar 3'
}

allocation_cases() {
    verdict_case sleep idle "$one" 'sleep 3'
    verdict_case short-pause compute-bound "$two" 'workload dense 2 sleep 0.4 dense 2'
    verdict_case hang stall "$two" 'srun workload dense 1.5 sleep 4'
    verdict_case small-writes io-bound "$one" 'workload writes 3'
    verdict_case leak +memory-growth "$one --mem=1500" 'workload leak 18'
    verdict_case much-memory +memory-overrequest "$one --mem=1900" 'workload scalar 3'
    verdict_case enough-memory memory-bandwidth "$one --mem=900" 'workload stream 4'
    verdict_case much-time +time-overrequest "$one $(time_limit 120)" 'workload scalar 2.5'
    verdict_case enough-time scalar-code "$one $(time_limit 30)" 'workload scalar 2.5'
    verdict_case instant too-short "$one" true
}

program_cases() {
    local lammps='srun --mpi=pmix lmp -screen none -log none -in'
    verdict_case lammps scalar-code "$ranks" "$lammps even.lj" 'lammps_input 1 5 >even.lj'
    verdict_case lammps-uneven load-imbalance "$ranks" "$lammps uneven.lj" \
        'lammps_input 0.55 5 >uneven.lj'
    verdict_case gromacs 'compute-bound|core-bound' "$two" \
        'gmx mdrun -ntmpi 1 -s water -maxh 0.0012' 'gromacs_input 1 water.tpr'
    verdict_case gromacs-uneven load-imbalance "$ranks" \
        'srun --mpi=pmix gmx_mpi mdrun -s drop -maxh 0.0014 -dlb no -dd 2 1 1' 'gromacs_input 0.55 drop.tpr'
    # Most of its time goes into MPIRandomAccess, which polls for tiny messages.
    verdict_case hpcc synchronization "$ranks" 'srun --mpi=pmix hpcc' 'hpcc_input 2500 2 >hpccinf.txt'
}

# Only counters show these. The rules give what each CPU counts in a second of 3e9 cycles.
counter_cases() {
    local busy='workload integer 4' node
    node="--exclusive --cpus-per-task=$(nproc) --nperf=code=off"
    verdict_case wild-branches branch-misprediction "$node" "$busy" \
        "count_on_simulator 'core 00c5 80e6' 'topdown 0 0.3' 'topdown 1 0.45' 'topdown 3 0.25'"
    verdict_case tame-branches core-bound "$node" "$busy" \
        "count_on_simulator 'core 00c5 20e6' 'topdown 0 0.7' 'topdown 1 0.1' 'topdown 3 0.2'"
    verdict_case remote-pages numa-placement "$node" "$busy" \
        "count_on_simulator 'core 01d3 10e6' 'core 02d3 10e6' 'imc 0f04 100e6'"
    verdict_case local-pages memory-bandwidth "$node" "$busy" \
        "count_on_simulator 'core 01d3 18e6' 'core 02d3 2e6' 'imc 0f04 160e6'"
}

all_cases() {
    local one='--cpus-per-task=1 --hint=nomultithread' two='--cpus-per-task=2 --hint=nomultithread'
    local ranks='--ntasks=2 --hint=nomultithread'
    code_cases
    parallel_cases
    allocation_cases
    program_cases
    if can_simulate; then counter_cases; fi
}

# judge_case: takes the same arguments, prints a line, and fails if it says "WRONG".
judge_case() {
    local job summary verdict=none confidence=none findings='' result=WRONG
    local machine=()
    [[ ${5:-} != count_on_simulator* ]] || machine=(--machine "$CLUSTER_DIR/pmu/node.xml")
    if (cd "$WORK" && eval "${5:-}") && job=$(run_workload "$1" "$3" "$4") &&
        summary=$(summarize "$job" "${machine[@]}"); then
        verdict=$(xmllint --xpath 'string(/job/verdict/@pattern)' "$summary")
        confidence=$(xmllint --xpath 'string(/job/verdict/@confidence)' "$summary")
        findings=$(xmllint --xpath '/job/findings/finding/@pattern' "$summary" | cut -d'"' -f2)
    fi
    if [[ $2 == +* ]]; then
        ! grep -qx -- "${2#+}" <<<"$findings" || result=right
    elif [[ $verdict =~ ^($2)$ ]]; then
        [[ ! $2 =~ ^($FAULTS)$ ]] && grep -qxE "$FAULTS" <<<"$findings" || result=right
    fi
    printf '%-16s %-32s %-23s %-7s %s\n' "$1" "$2" "$verdict" "$confidence" $result
    [ $result != right ] || return 0
    [ -z "${job:-}" ] || {
        user_nperf report "${machine[@]}" "$job" | sed '/^Not measured/,$d'
        sed '/^nperf: /d' "$WORK/$job.err"
    } >&2
    return 1
}
