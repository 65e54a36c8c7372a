# Real programs and the verdicts that they should get. all_cases calls, for each,
#   verdict_case NAME EXPECTED 'SBATCH OPTIONS' COMMAND
# which the caller defines.
# shellcheck shell=bash disable=SC2016

FAULTS='load-imbalance|synchronization|serial|oversubscription|bad-affinity|numa-placement|idle'
FAULTS+='|stall|io-bound|memory-overrequest|memory-growth|time-overrequest'

numpy_loop() {
    echo "/usr/bin/python3 -c 'import numpy, time; $1; end = time.time() + 4
while time.time() < end: $2'"
}

all_cases() {
    local one='--cpus-per-task=1 --hint=nomultithread' two='--cpus-per-task=2 --hint=nomultithread'
    local ranks='--ntasks=2 --hint=nomultithread' mpi='srun --mpi=pmix mpi-workload'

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
    verdict_case chase memory-latency "$two" 'srun workload chase 4'
    verdict_case python instruction-overhead "$one" "$(numpy_loop pass 'sum(i * i for i in range(9999))')"
    verdict_case gzip core-bound "$one" 'timeout 3 sh -c "while gzip -9 </usr/bin/bash >/dev/null; do :; done"'

    verdict_case uneven-threads load-imbalance "$two" 'srun workload uneven 3'
    verdict_case uneven-spinning load-imbalance "$two" 'OMP_WAIT_POLICY=active workload uneven 3'
    verdict_case even-threads scalar-code "$two" 'srun workload even 3'
    verdict_case uneven-ranks load-imbalance "$ranks" "$mpi 4 1e6 6"
    verdict_case uneven-mpirun load-imbalance "$ranks" 'mpirun mpi-workload 4 1e6 6'
    verdict_case even-ranks scalar-code "$ranks" "$mpi 4 4e6 1.05"
    verdict_case early-task load-imbalance "$ranks" 'srun sh -c "workload scalar \$((1 + 3 * SLURM_PROCID))"'
    verdict_case reductions synchronization "$ranks" "$mpi 4 10 1"
    verdict_case barriers synchronization "$two" 'srun workload barriers 3'
    verdict_case one-thread serial "$two" 'workload one-thread 3'
    verdict_case amdahl serial "$two" 'workload one-thread 4 scalar 1'
    verdict_case short-setup scalar-code "$two" 'workload one-thread 0.5 scalar 4'
    verdict_case eight-threads oversubscription "$two" 'OMP_NUM_THREADS=8 workload scalar 3'
    verdict_case one-cpu bad-affinity "$two" \
        'taskset -c "$(grep -oP "Cpus_allowed_list:\s*\K\d+" /proc/self/status)" workload scalar 3'

    verdict_case sleep idle "$one" 'sleep 3'
    verdict_case short-pause compute-bound "$two" 'workload dense 2 sleep 0.4 dense 2'
    verdict_case hang stall "$two" 'srun workload dense 1.5 sleep 4'
    verdict_case small-writes io-bound "$one" 'workload writes 3'
    verdict_case leak +memory-growth "$one --mem=900" 'workload leak 4'
    verdict_case much-memory +memory-overrequest "$one --mem=1900" 'workload scalar 3'
    verdict_case enough-memory memory-bandwidth "$one --mem=900" 'workload stream 4'
    verdict_case instant too-short "$one" true
}

# judge_case NAME EXPECTED 'SBATCH OPTIONS' COMMAND: prints a line, and fails if it says "WRONG".
judge_case() {
    local job summary verdict confidence findings result=WRONG
    job=$(run_workload "$1" "$3" "$4") && summary=$(summarize "$job") || return
    verdict=$(xmllint --xpath 'string(/job/verdict/@pattern)' "$summary")
    confidence=$(xmllint --xpath 'string(/job/verdict/@confidence)' "$summary")
    findings=$(xmllint --xpath '/job/findings/finding/@pattern' "$summary" | cut -d'"' -f2)
    if [[ $2 == +* ]]; then
        ! grep -qx -- "${2#+}" <<<"$findings" || result=right
    elif [[ $verdict =~ ^($2)$ ]]; then
        [[ ! $2 =~ ^($FAULTS)$ ]] && grep -qxE "$FAULTS" <<<"$findings" || result=right
    fi
    printf '%-16s %-32s %-23s %-7s %s\n' "$1" "$2" "$verdict" "$confidence" $result
    [ $result = right ] || { user_nperf report "$job" | sed '/^Not measured/,$d' >&2 && return 1; }
}
