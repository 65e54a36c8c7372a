#!/bin/bash
# Runs a few real programs with "sbatch --nperf" on a private two-node Slurm, prints their verdicts
# and writes their pages to build/demo. It leaves nothing else behind.
set -euo pipefail

ROOT=$(cd "$(dirname "$0")/../.." && pwd)
BUILD=${NPERF_BUILD:-$ROOT/build}
PAGES=$BUILD/demo
# shellcheck source=tests/slurm/helpers.bash
. "$ROOT/tests/slurm/helpers.bash"
# shellcheck source=tests/workloads/cluster.bash
. "$ROOT/tests/workloads/cluster.bash"

# show NAME 'SBATCH OPTIONS' COMMAND
show() {
    local job
    printf '\n$ sbatch --nperf %s    # %s\n' "$2" "$3"
    job=$(run_workload "$@")
    # Its last line names a command for a cluster that will be gone.
    user_nperf report --brief "$job" | sed '$d'
    user_nperf report --format html "$job" >"$PAGES/$1.html"
}

trap stop_nperf_cluster EXIT
rm -rf "$PAGES"
mkdir -p "$PAGES"
echo "Measuring this machine's ceilings, and starting a private Slurm with two nodes."
CLUSTER_NODES=2 start_workload_cluster

cores='--cpus-per-task=2 --hint=nomultithread'
show stream "$cores" 'srun workload stream 6'
show matrix-product "$cores" \
    '/usr/bin/python3 -c "import numpy, time; a = numpy.ones((2000, 2000)); end = time.time() + 5
while time.time() < end: a @ a"'
show array-sum '--cpus-per-task=1 --hint=nomultithread --mem=1200' \
    '/usr/bin/python3 -c "import numpy, time; a, b = numpy.ones((2, 40000000)); end = time.time() + 6
while time.time() < end: a += b"'
show recurrence "$cores" 'srun workload scalar 4'
show one-thread "$cores" 'workload one-thread 4'
show uneven-ranks '--nodes=1 --ntasks=2' 'srun --mpi=pmix mpi-workload 5 1e6 6'
show hang "$cores" 'srun workload dense 2 sleep 5'
show two-nodes '--nodes=2' 'srun workload sleep 3'

echo
user_nperf list
echo
user_nperf cluster
user_nperf cluster -o pages/ >/dev/null
cp -r "$CLUSTER_DIR/work/pages" "$PAGES/cluster"
printf '\nThe pages are in %s: begin with stream.html, and end with cluster/index.html.\n' "$PAGES"
