#!/bin/bash
# The collector beside Slurm's own HDF5 profiler, on the same steps of a private cluster.
#
# Each step is sampled by both at 1 Hz, nperf with its operating-system source only. After the step
# has settled, the CPU time of all threads of slurmstepd and of nperf-collect is read from their
# schedstat files at both ends of a window, and divided by its seconds. That includes waking up and
# writing. The tasks either sleep or spin; the node claims 32 CPUs whatever the machine has.
#
# Bytes per further value: the growth of the finished file from a short busy step to a long one,
# over the growth in stored values (rows times columns, with the times, for both).
set -euo pipefail

ROOT=$(cd "$(dirname "$0")/../.." && pwd)
BUILD=${NPERF_BUILD:-$ROOT/build}
# shellcheck source=tests/slurm/helpers.bash
. "$ROOT/tests/slurm/helpers.bash"

SETTLE=5
WINDOW=12
SPIN='1 while 1'

# cpu_nanoseconds NAME: of the cluster's processes of that name.
cpu_nanoseconds() {
    # shellcheck disable=SC2016
    as_admin sh -c 'for pid in $(pgrep -x "$0"); do cat /proc/$pid/task/*/schedstat; done' "$1" |
        awk '{ sum += $1 } END { if (NR == 0) exit 1; printf "%.0f\n", sum }'
}

# step TASKS SECONDS PROGRAM: on the whole node. Each task is one process, which an alarm ends.
step() {
    as_user srun --quiet --ntasks="$1" --cpus-per-task=$((32 / $1)) \
        --profile=task --acctg-freq=task=1 \
        --nperf=interval=1,counters=off,code=off \
        nice -n 19 perl -e "\$SIG{ALRM} = sub { exit }; alarm $2; $3" 2>/dev/null
}

# report WHAT UNIT OURS PEER TARGET
report() {
    awk -v what="$1" -v unit="$2" "BEGIN { printf \"%-44s nperf %7.1f %s  Slurm %7.1f %s  \" \
        \"ratio %.2f  target <= $5\\n\", what, $3, unit, $4, unit, ($3) / ($4) }"
}

# cpu_per_sample TASKS DESCRIPTION PROGRAM
cpu_per_sample() {
    local ours peer
    step "$1" $((SETTLE + WINDOW + 2)) "$3" &
    sleep $SETTLE.7
    ours=$(cpu_nanoseconds nperf-collect) peer=$(cpu_nanoseconds slurmstepd)
    sleep $WINDOW
    ours=$(($(cpu_nanoseconds nperf-collect) - ours))
    peer=$(($(cpu_nanoseconds slurmstepd) - peer))
    wait $!
    report "collector CPU per sample, $2" us "$ours / $WINDOW / 1000" "$peer / $WINDOW / 1000" 0.5
}

# newest FOLDER: prints the bytes and the values of its newest HDF5 file.
newest() {
    /usr/bin/python3 - "$1" <<'END'
import os, pathlib, sys, h5py

path = max(pathlib.Path(sys.argv[1]).rglob("*.h5"), key=os.path.getmtime)
counts: list[int] = []

def count(name: str, item: h5py.HLObject) -> None:
    if name in ("samples", "time"):
        counts.append(item.size)
    elif "/Tasks/" in name:
        counts.append(item.size * len(item.dtype.names))

h5py.File(path).visititems(count)
print(os.path.getsize(path), sum(counts))
END
}

sizes() {
    sleep 0.5 # slurmstepd closes its file after srun has returned
    echo "$(newest "$STORE") $(newest "$CLUSTER_DIR/profile")"
}

trap stop_nperf_cluster EXIT
# shellcheck disable=SC2119
CLUSTER_NODE_SIZE="Sockets=1 CoresPerSocket=32 ThreadsPerCore=1" CLUSTER_TASK=task/none \
    CLUSTER_CONF="AcctGatherProfileType=acct_gather_profile/hdf5" start_nperf_cluster

cpu_per_sample 1 "1 sleeping task" sleep
cpu_per_sample 1 "1 busy task" "$SPIN"
cpu_per_sample 32 "32 sleeping tasks" sleep
cpu_per_sample 32 "32 busy tasks" "$SPIN"
read -ra long <<<"$(sizes)"
step 32 8 "$SPIN"
read -ra short <<<"$(sizes)"
report "bytes per further value, 32 busy tasks" "B " \
    "(${long[0]} - ${short[0]}) / (${long[1]} - ${short[1]})" \
    "(${long[2]} - ${short[2]}) / (${long[3]} - ${short[3]})" 0.3
