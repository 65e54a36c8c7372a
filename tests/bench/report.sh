#!/bin/bash
# The time to report a large job, beside the time that Slurm's sh5util needs only to merge one.
#
# Both jobs have 256 nodes with 32 tasks and 120 samples each. Ours comes from make-job, with
# counters for every core, and "nperf report" analyses it and writes the page. Slurm's is a profile
# that its own plugin wrote of a short 32-task step on a private cluster; its rows are repeated up to
# 120, and the file is copied for each node. Times are the best of three, with warm caches.
# Then a job of 2,560 nodes shows how our time and memory grow.
set -euo pipefail

ROOT=$(cd "$(dirname "$0")/../.." && pwd)
BUILD=${NPERF_BUILD:-$ROOT/build}
CLUSTER=$ROOT/tests/slurm/cluster.sh
NODES=256
TASKS=32
SAMPLES=120

CLUSTER_DIR=$(mktemp -d /tmp/nperf.XXXXXX)
export CLUSTER_DIR
chmod 755 "$CLUSTER_DIR"
trap '"$CLUSTER" stop; rm -rf "$CLUSTER_DIR"' EXIT

record_slurm_profile() {
    mkdir "$CLUSTER_DIR/profile" "$CLUSTER_DIR/large"
    echo "ProfileHDF5Dir=$CLUSTER_DIR/profile" >"$CLUSTER_DIR/acct_gather.conf"
    CLUSTER_CONF=AcctGatherProfileType=acct_gather_profile/hdf5 "$CLUSTER" start
    "$CLUSTER" run timeout 60 srun --overcommit --ntasks=$TASKS --profile=task \
        --acctg-freq=task=1 sleep 3
    /usr/bin/python3 "$ROOT/tests/tools/enlarge_profile.py" "$CLUSTER_DIR"/profile/*/*.h5 \
        "$CLUSTER_DIR/large/$(id -un)" $NODES $SAMPLES
}

# best_of_three RUNNER COMMAND...: prints its seconds and its peak memory in kB. The runner's own
# start is not counted.
best_of_three() {
    local times=$CLUSTER_DIR/times
    rm -f "$times"
    for _ in 1 2 3; do
        $1 /usr/bin/time --append -o "$times" -f '%e %M' "${@:2}" >"$CLUSTER_DIR/output" 2>&1 ||
            { cat "$CLUSTER_DIR/output" >&2 && return 1; }
    done
    sort -n "$times" | sed -n 1p
}

in_cluster() {
    "$CLUSTER" run "$@"
}

# time_report NODES
time_report() {
    local store=$CLUSTER_DIR/store$1
    "$BUILD/tests/make-job" --store "$store" --nodes "$1" --tasks $TASKS --seconds $SAMPLES \
        --interval 1 >/dev/null
    best_of_three command "$BUILD/bin/nperf" report --store "$store" -o "$CLUSTER_DIR/job.html" 1
}

record_slurm_profile
peer=$(best_of_three in_cluster sh5util --jobs=1 --savefiles \
    --profiledir="$CLUSTER_DIR/large" --output="$CLUSTER_DIR/merged.h5")
[ "$(h5ls "$CLUSTER_DIR/merged.h5/Steps/0/Nodes" | wc -l)" = $NODES ]
ours=$(time_report $NODES)
tenfold=$(time_report $((10 * NODES)))

echo "$peer $ours $tenfold $(stat -c %s "$CLUSTER_DIR/job.html")" | awk -v nodes=$NODES '{
    printf "report of %d nodes:   nperf %.2f s, sh5util %.2f s, ratio %.2f (target: at most 0.5)\n",
        nodes, $3, $1, $3 / $1
    printf "report of %d nodes:  %.2f s, %.1f times as long (target: at most 12)\n",
        10 * nodes, $5, $5 / $3
    printf "  its memory:          %.0f MB (target: under 1000)\n", $6 * 1.024 / 1000
    printf "  its page:            %.2f MB (target: under 2)\n", $7 / 1e6
}'
