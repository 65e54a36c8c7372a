#!/bin/bash
# The confusion table: real programs with a known pattern, and near misses, each submitted with
# "sbatch --nperf" to a private Slurm. The expected patterns are model-labelled, from how each
# program is written or what is known of it. "verdicts.sh WORD..." runs the cases with those names.
#
# A case is right if the verdict is one of those expected, and, where a healthy pattern is expected,
# no finding is a fault. "+pattern" expects a finding that need not be the verdict.
set -euo pipefail

ROOT=$(cd "$(dirname "$0")/../.." && pwd)
BUILD=${NPERF_BUILD:-$ROOT/build}
# shellcheck source=tests/slurm/helpers.bash
. "$ROOT/tests/slurm/helpers.bash"
# shellcheck source=tests/workloads/cluster.bash
. "$ROOT/tests/workloads/cluster.bash"
# shellcheck source=tests/workloads/cases.bash
. "$ROOT/tests/workloads/cases.bash"

SELECTED=" $* "

# shellcheck disable=SC2317
verdict_case() {
    [[ $SELECTED == "  " || $SELECTED == *" $1 "* ]] || return 0
    judge_case "$@" | tee -a "$CLUSTER_DIR/results" || true
}

list_cases() (
    # shellcheck disable=SC2317
    verdict_case() { echo "$1"; }
    all_cases
)

for name; do
    grep -qxF -- "$name" <<<"$(list_cases)" ||
        { echo "no such case: $name. There are: $(list_cases | xargs)" >&2 && exit 2; }
done

trap stop_nperf_cluster EXIT
start_workload_cluster
printf '%-16s %-32s %-23s %-7s %s\n' case expected verdict '' ''
all_cases

echo
echo "cases  expected -> verdict"
awk '{ print $2, "->", $3 }' "$CLUSTER_DIR/results" | sort | uniq -c
awk '{ right += $5 == "right"; sure += $5 != "right" && $4 == "high" } END {
    printf "right verdicts: %d of %d, %.0f%% (target: at least 95%%)\n", right, NR, 100 * right / NR
    printf "wrong at high confidence: %d (target: 0)\n", sure
}' "$CLUSTER_DIR/results"
