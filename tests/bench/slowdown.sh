#!/bin/bash
# What nperf with all defaults takes from a job that uses all CPUs. It runs for 150 s.
#
#     slowdown.sh [slowdown|control|cost|waiting]...
#
# slowdown  A compute-bound and a memory-bound kernel take turns of some 10 ms with a twin that runs
#           without nperf. The median ratio of their times shows the interrupts and what these do
#           to the caches. It leaves out the few turns in which the collector runs, so the
#           collector's CPU time is added in full.
# control   The same with neither twin under nperf, which should give zero.
# cost      The collector's CPU time for each CPU of the job, on one CPU and on all.
# waiting   wait_share beside the timers of LAMMPS and GROMACS.
set -euo pipefail

ROOT=$(cd "$(dirname "$0")/../.." && pwd)
BUILD=${NPERF_BUILD:-$ROOT/build}
SECONDS_EACH=${SECONDS_EACH:-30}
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
# shellcheck source=tests/workloads/inputs.bash
. "$ROOT/tests/workloads/inputs.bash"

work=$(mktemp -d)
table=$(mktemp -u /dev/shm/nperf-turns.XXXXXX)
trap 'rm -rf "$work" "$table"' EXIT
cd "$work"

watched() {
    "$BUILD/bin/nperf" run --store "$work/store" -- "$@" 2>messages || { cat messages >&2 && false; }
}

# take_turns KIND SECONDS [PREFIX]: prints the first twin's slowdown and its uncertainty.
take_turns() (
    export OMP_PROC_BIND=true OMP_WAIT_POLICY=passive
    rm -f "$table"
    # At random addresses, one twin can be 2% faster than the other for its whole life.
    setarch -R "$BUILD/tests/turns" "$table" "$1" "$2" second &
    ${3:-} setarch -R "$BUILD/tests/turns" "$table" "$1" "$2" first
    wait $!
)

# Runs as the job, beside the collector. Prints the collector's nanoseconds on a CPU meanwhile.
collector_time() {
    local collector before after
    collector=$(pgrep -f "nperf-collect --store $PWD/store\$") || return
    read -r before _ <"/proc/$collector/schedstat"
    "$@" >/dev/null
    read -r after _ <"/proc/$collector/schedstat"
    echo $((after - before))
}

# collector_share CPUS: the percentage of each that the collector takes from a memory-bound job,
# whose data has pushed its own out of the caches. Later in a job it samples less often.
collector_share() (
    local seconds=$((SECONDS_EACH / 3)) first
    first=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    [ "$1" != 1 ] || taskset -pc "$first" $BASHPID >/dev/null
    OMP_PROC_BIND=true watched bash -c \
        "$(declare -f collector_time); collector_time $BUILD/tests/kernels-gcc-O3 triad $seconds" |
        awk -v all=$(($1 * seconds)) '{ printf "%.3f", $1 / 1e7 / all }'
)

slowdown() {
    local kind collector
    collector=$(collector_share "$(nproc)")
    for kind in compute memory; do
        take_turns $kind "$SECONDS_EACH" watched | awk -v kind=$kind -v collector="$collector" '{
            printf "%s-bound job: slowed by %.2f%% +- %.2f, ", kind, $1 + collector, $2
            printf "%.2f of it by the collector (target: at most 0.5%%)\n", collector }'
    done
}

control() {
    local kind
    for kind in compute memory; do
        take_turns $kind $((SECONDS_EACH / 3)) |
            awk -v kind=$kind '{ printf "%s-bound job without nperf: %.2f%% +- %.2f\n", kind, $1, $2 }'
    done
}

cost() {
    local cpus share
    for cpus in 1 "$(nproc)"; do
        share=$(collector_share "$cpus")
        echo "collector on $cpus CPU(s): $share% of each (target: does not grow)"
    done
}

# compare_waiting NAME PERCENT: that of a mean rank, by the program's timers.
compare_waiting() {
    "$BUILD/bin/nperf" report --store "$work/store" --format xml -o summary.xml last
    xmllint --xpath "concat(/job/metrics/metric[@name='wait_share']/@value, ' ', /job/verdict/@pattern)" \
        summary.xml | awk -v name="$1" -v own="$2" 'NF {
        printf "%s: wait_share %.1f%%, its own timers %.1f%% (target: within 5 points); %s\n", name, 100 * $1, own, $2 }'
}

# lammps PART: see lammps_input.
lammps() {
    lammps_input "$1" 6 >in.lj
    OMP_NUM_THREADS=1 watched mpirun --oversubscribe -n 2 lmp -in in.lj -screen none
    compare_waiting "LAMMPS, $1 filled" "$(awk '/^(Comm|Other) +\|/ { sum += $NF } END { print sum }' log.lammps)"
}

# gromacs NAME COMMAND...: without dynamic load balancing.
gromacs() {
    OMP_NUM_THREADS=1 watched "${@:2}" -s water -maxh 0.0017 -dlb no -dd 2 1 1 >/dev/null
    compare_waiting "GROMACS, $1" "$(awk '/^ (Comm\. |Wait \+ Comm|DD comm)/ { sum += $NF } END { print sum }' md.log)"
}

waiting() {
    lammps 0.6
    lammps 1
    gromacs_input 0.65 water.tpr
    gromacs MPI mpirun --oversubscribe -n 2 gmx_mpi mdrun
    gromacs thread-MPI gmx mdrun -ntmpi 2
}

[ $# -gt 0 ] || set -- slowdown control cost waiting
for part; do
    case $part in
    slowdown | control | cost | waiting) "$part" ;;
    *) echo "no such part: $part" >&2 && exit 2 ;;
    esac
done
