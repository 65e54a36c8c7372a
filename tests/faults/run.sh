#!/bin/bash
# run.sh [SEED [JOBS [FAULT...]]]: runs jobs with nperf on a private Slurm, and a fault in each.
# Prints how many jobs were harmed, nodes drained, processes left behind and records unreadable,
# and fails unless all four are zero. faults.py has the faults and trial.py what counts as harm.
# The seed fixes each job's fault and its timing, but not the machine's own.
set -euo pipefail
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
BUILD=${NPERF_BUILD:-$ROOT/build}
# shellcheck source=tests/slurm/helpers.bash
source "$ROOT/tests/slurm/helpers.bash"
# shellcheck source=tests/pmu/helpers.bash
source "$ROOT/tests/pmu/helpers.bash"

[ "$(id -u)" = 0 ] || { echo "The fault run needs root, to mount its stores." >&2 && exit 1; }
trap stop_nperf_cluster EXIT
install_nperf
cd "$CLUSTER_DIR"
mkdir collectors stores pmu
install -m 755 "$ROOT/tests/faults/job.sh" "$BUILD/tests/record-value" .

# The counters' owner needs something to count. With no store in the configuration, each job can
# name a store of its own.
(cd pmu && standard_rules icelake | simulate icelake 1 "$(nproc --all)")
printf '[nperf]\nruntime_dir=%s\ncounters_command=%s\n' "$PWD"/{run,pmu/counters} >"$CONFIG"

# The collectors' time of day is off by what the file "clock" says.
faketime=$(echo /usr/lib/*/faketime/libfaketimeMT.so.1)
[ -e "$faketime" ] || { echo "The fault run needs libfaketime." >&2 && exit 1; }
echo +0 >clock
wrap collect "exec '$BUILD/tests/announce' $PWD/collectors /usr/bin/env LD_PRELOAD=$faketime \
    FAKETIME_TIMESTAMP_FILE=$PWD/clock FAKETIME_NO_CACHE=1 FAKETIME_DONT_FAKE_MONOTONIC=1 \
    $PREFIX/libexec/nperf/nperf-collect"

export CLUSTER_NODES=${CLUSTER_NODES:-24} CLUSTER_CONF=$'MinJobAge=30\nMessageTimeout=60'
start_nperf_cluster "collect_command=$PWD/collect"
"$CLUSTER" run python3 -B "$ROOT/tests/faults/main.py" "${1:-1}" "${2:-500}" "${@:3}"
