#!/bin/bash
# The time that --nperf adds to a step, start and end together.
# On a private Slurm, inside one allocation, "srun true" runs with and without the option in turn,
# and the medians of srun's wall time are compared. With two tasks, nperf also binds them.
set -euo pipefail

ROOT=$(cd "$(dirname "$0")/../.." && pwd)
BUILD=${NPERF_BUILD:-$ROOT/build}
ROUNDS=60
TARGET_MS=20
# shellcheck source=tests/slurm/helpers.bash
source "$ROOT/tests/slurm/helpers.bash"

# Runs in the allocation. Prints a line "OPTION MICROSECONDS" for each step.
time_steps() {
    local tasks=$1 rounds=$2 option start
    for _ in $(seq "$rounds"); do
        for option in off on; do
            start=${EPOCHREALTIME/[.,]/}
            srun --ntasks="$tasks" --overcommit --nperf=$option true || return
            echo "$option $((${EPOCHREALTIME/[.,]/} - start))"
        done
    done
}

# median_ms OPTION, of the lines on standard input.
median_ms() {
    sed -n "s/^$1 //p" | sort -n | awk '{ time[NR] = $1 } END { print time[int((NR + 1) / 2)] / 1000 }'
}

trap stop_nperf_cluster EXIT
start_nperf_cluster default=off
for tasks in 1 2; do
    times=$(as_user salloc --quiet --exclusive bash -c \
        "$(declare -f time_steps); time_steps $tasks $ROUNDS")
    awk -v tasks=$tasks -v target=$TARGET_MS -v off="$(median_ms off <<<"$times")" \
        -v on="$(median_ms on <<<"$times")" 'BEGIN {
        printf "step with %d task(s): nperf %.1f ms, plain Slurm %.1f ms, ratio %.2f, ", tasks, on, off, on / off
        printf "added %.1f ms (target: at most %d ms)\n", on - off, target }'
done
if [ "$(find "$STORE" -name '*.h5' | wc -l)" != $((2 * ROUNDS)) ]; then
    echo "some steps left no record" >&2
    exit 1
fi
