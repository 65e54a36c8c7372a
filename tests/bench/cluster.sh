#!/bin/bash
# How fast "nperf cluster" indexes a store, finds nothing new in it, and reports on it. No peer works
# without a server, so each figure stands beside its target.
#
# make-job writes 2,000 one-node jobs of 200 users over 90 days, with counters on each of 32 cores.
# Indexing them from nothing gives the rate, with warm caches. Hard links then make 100,000 folders,
# and their rows are copied in the index with the folders' own stamps; a run that had to read a
# record again would take minutes. For 1,000,000 jobs the rows alone are copied, and reports run with
# --cached. One of them also reads a saved sacct file of 1,000,000 lines. Times are the best of three.
set -euo pipefail

ROOT=$(cd "$(dirname "$0")/../.." && pwd)
BUILD=${NPERF_BUILD:-$ROOT/build}
USERS=200
JOBS_A_USER=10
BEHAVIOURS=(memory-bound compute-bound scalar idle serial imbalanced hang)
MACHINES=(icelake-8360y sapphirerapids-8470 milan-7763)

WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
export XDG_CACHE_HOME=$WORK/cache XDG_DATA_HOME=$WORK/data
CLUSTER=("$BUILD/bin/nperf" cluster --store "$WORK/store" --sacct none)

make_jobs() {
    local user
    for ((user = 0; user < USERS; user++)); do
        "$BUILD/tests/make-job" --store "$WORK/store" --jobs $JOBS_A_USER --tasks 32 \
            --id $((1 + user * JOBS_A_USER)) --user "user$user" --account "project$((user % 30))" \
            --command "./code$((user % 47))" --machine "${MACHINES[user % 3]}" --seed $user \
            --behaviour "${BEHAVIOURS[user % 7]},random" --seconds $((600 + user * 37 % 3000)) \
            --interval 60 --start $((1790000000 + user * 38880)) >/dev/null
    done
}

# best_of_three PREPARATION ARGUMENT...: prints the report's seconds and its peak memory in kB.
best_of_three() {
    rm -f "$WORK/times"
    for _ in 1 2 3; do
        $1
        /usr/bin/time --append -o "$WORK/times" -f '%e %M' "${CLUSTER[@]}" "${@:2}" >"$WORK/output"
    done
    sort -n "$WORK/times" | head -n 1
}

forget_index() {
    rm -rf "$XDG_CACHE_HOME"
}

# expect_jobs COUNT
expect_jobs() {
    local found
    found=$("${CLUSTER[@]}" --cached --format xml | xmllint --xpath 'string(/cluster/@jobs)' -)
    [ "$found" = "$1" ] || { echo "the index has $found jobs, not $1" >&2 && return 1; }
}

multiply() {
    "$BUILD/tests/multiply-jobs" "$WORK/store" "$XDG_CACHE_HOME"/nperf/*.sqlite "$@"
}

make_jobs
jobs=$((USERS * JOBS_A_USER))
read -r seconds _ < <(best_of_three forget_index)
expect_jobs $jobs
awk "BEGIN { printf \"cluster: indexes %.0f jobs a second (target: at least 1000)\n\", $jobs / $seconds }"

multiply 50 folders
read -r seconds _ < <(best_of_three true)
expect_jobs 100000
echo "cluster: nothing new among 100,000 jobs, with the report: $seconds s (target: under 1 s)"

multiply 10 rows
expect_jobs 1000000
awk 'BEGIN { print "JobIDRaw|User|Account|State|Start|Elapsed|AllocCPUS"
             for (id = 1; id <= 1000000; id++)
                 printf "%d|user%d|project%d|COMPLETED|2026-10-%02dT08:00:00|01:00:00|32\n",
                     id, id % 200, id % 30, 1 + id % 28 }' >"$WORK/sacct"
for arguments in "--format text" "--format html" "--format json --by application" \
    "--format csv --user user7" "--format text --sacct $WORK/sacct"; do
    read -ra words <<<"$arguments"
    read -r seconds kilobytes < <(best_of_three true --cached "${words[@]}")
    echo "cluster: 1,000,000 jobs, ${arguments/$WORK\//}: $seconds s, $((kilobytes / 1000)) MB," \
        "writes $(($(wc -c <"$WORK/output") / 1000)) kB (targets: under 2 s, 200 MB and 3000 kB)"
done
