#!/bin/bash
# What nperf with all defaults takes from a job that uses all CPUs.
#
#     slowdown.sh [stolen|rates|cost|waiting]...
#
# stolen   A thread on each CPU reads the clock in a loop and adds up the short holes between
#          readings, alone and under "nperf run" in turn. The difference of the medians is the time
#          that the interrupts take; "cost" comes on top. This resolves a tenth of a percent.
# rates    The work of a compute-bound and a memory-bound kernel, alone and under "nperf run" in
#          turn; the median of the ratios, with its quartiles. It includes effects on the caches,
#          but on a shared machine its noise is larger than the target.
# cost     The collector's CPU time for each CPU of the job, on one CPU and on all.
# waiting  wait_share beside the timers of LAMMPS, with ranks out of balance, and of GROMACS.
set -euo pipefail

ROOT=$(cd "$(dirname "$0")/../.." && pwd)
BUILD=${NPERF_BUILD:-$ROOT/build}
ROUNDS=${ROUNDS:-7}
SECONDS_EACH=${SECONDS_EACH:-2}
KERNELS=$BUILD/tests/kernels-gcc-O3
export OMP_PROC_BIND=true OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

watched() {
    "$BUILD/bin/nperf" run --store "$work/store" -- "$@" 2>/dev/null
}

# The three quartiles of the numbers on standard input.
quartiles() {
    sort -g | awk '{ x[NR] = $1 } END { print x[int(NR / 4) + 1], x[int(NR / 2) + 1], x[NR - int(NR / 4)] }'
}

stolen() {
    local alone with
    for _ in $(seq "$ROUNDS"); do
        "$BUILD/tests/stolen-time" "$SECONDS_EACH" >>alone
        watched "$BUILD/tests/stolen-time" "$SECONDS_EACH" >>with
    done
    read -r _ alone _ < <(quartiles <alone)
    read -r _ with _ < <(quartiles <with)
    awk -v alone="$alone" -v with="$with" 'BEGIN {
        printf "interrupts on each CPU: nperf %.2f%%, alone %.2f%%, ", 100 * with, 100 * alone
        printf "added %.2f%% (target: at most 0.5%%)\n", 100 * (with - alone) }'
}

rates() {
    local kernel alone with
    for kernel in "polynomial $SECONDS_EACH 24" "triad $SECONDS_EACH"; do
        read -ra words <<<"$kernel"
        for _ in $(seq "$ROUNDS"); do
            alone=$("$KERNELS" "${words[@]}")
            with=$(watched "$KERNELS" "${words[@]}")
            awk "BEGIN { print 100 * (${alone% *} / ${with% *} - 1) }"
        done | quartiles | awk -v name="${words[0]}" '{
            printf "%s slowed by %.2f%%, quartiles %.2f%% and %.2f%% (target: at most 0.5%%)\n", name, $2, $1, $3 }'
    done
}

# Runs as the job, beside the collector. Prints the collector's nanoseconds on a CPU meanwhile.
collector_time() {
    local collector before after
    collector=$(pgrep -f "nperf-collect --store $PWD/store\$") || return
    read -r before _ <"/proc/$collector/schedstat"
    "$@" >/dev/null
    read -r after _ <"/proc/$collector/schedstat"
    echo $((after - before))
}

cost() {
    local cpus seconds=$((3 * SECONDS_EACH)) first
    first=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    local job=(bash -c "$(declare -f collector_time); collector_time $KERNELS triad $seconds")
    for cpus in 1 "$(nproc)"; do
        (
            [ "$cpus" != 1 ] || taskset -pc "$first" $BASHPID >/dev/null
            watched "${job[@]}"
        ) | awk -v cpus="$cpus" -v seconds=$seconds '{
            printf "collector on %d CPU(s): %.3f%% of each (target: does not grow)\n", cpus, $1 / 1e7 / seconds / cpus }'
    done
}

# compare_waiting NAME SECONDS_WAITED: those of a mean rank, by the program's timers.
compare_waiting() {
    "$BUILD/bin/nperf" report --store "$work/store" --format xml -o summary.xml last
    xmllint --xpath "concat(/job/metrics/metric[@name='wait_share']/@value, ' ', /job/verdict/@pattern)" \
        summary.xml | awk -v name="$1" -v own="$2" 'NF {
        printf "%s: wait_share %.1f%%, its own timers %.1f%% (target: within 5 points); %s\n", name, 100 * $1, own, $2 }'
}

# The atoms fill the given part of a box that two ranks split in half.
lammps() {
    cat >in.lj <<END
processors 2 1 1
lattice fcc 0.8442
region box block 0 32 0 12 0 12
region filled block 0 $1 0 12 0 12
create_box 1 box
create_atoms 1 region filled
mass 1 1
velocity all create 0.5 1
pair_style lj/cut 2.5
pair_coeff 1 1 1 1
fix 1 all nve
run $((SECONDS_EACH * 600))
END
    OMP_NUM_THREADS=1 watched mpirun --oversubscribe -n 2 lmp -in in.lj -screen none
    compare_waiting "LAMMPS, $1/32 filled" "$(awk '/^(Comm|Other) +\|/ { sum += $NF } END { print sum }' log.lammps)"
}

# gromacs NAME COMMAND...: likewise with water, and without dynamic load balancing.
gromacs() {
    printf '%s\n' '#include "oplsaa.ff/forcefield.itp"' '#include "oplsaa.ff/spce.itp"' \
        '[ system ]' water '[ molecules ]' >topol.top
    printf '%s\n' "nsteps = $((SECONDS_EACH * 500))" 'dt = 0.001' 'coulombtype = reaction-field' >grompp.mdp
    {
        gmx solvate -cs spc216 -box 5 4 4 -o water.gro -p topol.top
        gmx editconf -f water.gro -box 8 4.2 4.2 -noc -o conf.gro
        gmx grompp -maxwarn 2
    } &>/dev/null
    OMP_PROC_BIND=false OMP_NUM_THREADS=1 watched "${@:2}" -dlb no -dd 2 1 1 >/dev/null
    compare_waiting "GROMACS, $1" "$(awk '/^ (Comm\. |Wait \+ Comm|DD comm)/ { sum += $NF } END { print sum }' md.log)"
}

waiting() {
    lammps 20
    lammps 32
    gromacs MPI mpirun --oversubscribe -n 2 gmx_mpi mdrun
    gromacs thread-MPI gmx mdrun -ntmpi 2
}

[ $# -gt 0 ] || set -- stolen rates cost waiting
for part; do
    case $part in
    stolen | rates | cost | waiting) "$part" ;;
    *) echo "no such part: $part" >&2 && exit 2 ;;
    esac
done
