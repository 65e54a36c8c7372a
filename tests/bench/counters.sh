#!/bin/bash
# What counting costs on a simulated Ice Lake with 128 CPUs, through the real liblikwid.
#
# CPU time: nperf-counters, its workers and what the counters add to nperf-collect, for one sample,
# beside "likwid-perfctr -t" for one line. Both sample five times a second; each figure is the
# growth between two moments of one run, so start-up is left out. The peer has a group with the
# events that nperf keeps on, and a formula for each metric that nperf takes from them; nperf also
# rotates others. The same peer is then run on the bare events, which gives no metrics. A register
# costs both a system call here. Hardware adds an interrupt, so the accesses are shown as well.
#
# Size: a record with the columns of a real step on that machine and the rows of a 24-hour one, in
# which every value varies by 5% from row to row.
#
# Memory: the owner's and its workers' growth from the first second to the last, in about 150 slices.
set -euo pipefail

ROOT=$(cd "$(dirname "$0")/../.." && pwd)
BUILD=${NPERF_BUILD:-$ROOT/build}
# shellcheck source=tests/pmu/helpers.bash
source "$ROOT/tests/pmu/helpers.bash"
INTERVAL=0.2
WINDOW=4

skip() {
    echo "Counters: not measured; $1"
    exit
}

need_simulator
work=$(mktemp -d)
cd "$work"
trap 'stop_owner; rm -rf "$work"' EXIT
standard_rules icelake | simulate icelake 2 64

# cpu_nanoseconds PID...
cpu_nanoseconds() {
    local pid
    for pid in "$@"; do cat /proc/"$pid"/task/*/schedstat; done | awk '{ sum += $1 } END { printf "%.0f", sum }'
}

# Prints the milliseconds of CPU time that the processes take for a sample, and the accesses.
cost_per_sample() {
    local time accesses start=$EPOCHREALTIME
    time=$(cpu_nanoseconds "$@") accesses=$(pmu accesses)
    sleep $WINDOW
    time=$(($(cpu_nanoseconds "$@") - time)) accesses=$(($(pmu accesses) - accesses))
    awk "BEGIN { samples = ($EPOCHREALTIME - $start) / $INTERVAL
        printf \"%.3f %.0f\n\", $time / 1e6 / samples, $accesses / samples }"
}

# our_cost JOB OPTION
our_cost() {
    OPTIONS=interval=$INTERVAL,$2 step "$1.0" 0-127 0-127 sleep $((WINDOW + 2)) &
    sleep 1
    # shellcheck disable=SC2046
    cost_per_sample $(pgrep --full "nperf-collect --config $work/") $(owner_processes)
    wait $!
    stop_owner
}

write_group() {
    local channel reads=0 writes=0
    cat <<EOF
SHORT nperf's events

EVENTSET
FIXC0 INSTR_RETIRED_ANY
FIXC1 CPU_CLK_UNHALTED_CORE
FIXC2 CPU_CLK_UNHALTED_REF
FIXC3 TOPDOWN_SLOTS
PMC0 L1D_REPLACEMENT
PMC1 L2_TRANS_L1D_WB
PMC2:UMASK=0x41 LONGEST_LAT_CACHE_MISS
PMC3:UMASK=0x03 FP_ARITH_INST_RETIRED_SCALAR_DOUBLE
PMC4 FP_ARITH_INST_RETIRED_128B_PACKED_DOUBLE
PMC5:UMASK=0x18 FP_ARITH_INST_RETIRED_256B_PACKED_DOUBLE
PMC6:UMASK=0x60 FP_ARITH_INST_RETIRED_512B_PACKED_DOUBLE
PMC7 FP_ARITH_INST_RETIRED_512B_PACKED_SINGLE
PWR0 PWR_PKG_ENERGY
PWR3 PWR_DRAM_ENERGY
EOF
    for channel in {0..7}; do
        printf 'MBOX%sC0 CAS_COUNT_RD\nMBOX%sC1 CAS_COUNT_WR\n' "$channel" "$channel"
        reads+=+MBOX${channel}C0 writes+=+MBOX${channel}C1
    done
    cat <<EOF

METRICS
Flops (PMC3+2*PMC4+4*PMC5+8*PMC6+16*PMC7)/time
Scalar PMC3/time
Instructions FIXC0/time
Cycles FIXC1/time
Unhalted FIXC2*inverseClock/time
L2 64*(PMC0+PMC1)/time
Misses 64*PMC2/time
Memory 64*($reads+$writes)/time
Read 64*($reads)/time
Write 64*($writes)/time
Package PWR0/time
DRAM PWR3/time

LONG
EOF
}

# peer_cost GROUP_OR_EVENTS
peer_cost() {
    HOME=$work ./simulated "$PERFCTR" -M 0 -f -c 0-127 -g "$1" -t "$(bc <<<"$INTERVAL * 1000 / 1")ms" \
        sleep $((WINDOW + 3)) >timeline 2>&1 &
    sleep 2
    local lines time accesses
    lines=$(wc -l <timeline) time=$(cpu_nanoseconds $!) accesses=$(pmu accesses)
    sleep $WINDOW
    time=$(($(cpu_nanoseconds $!) - time)) accesses=$(($(pmu accesses) - accesses))
    lines=$(($(wc -l <timeline) - lines))
    wait $!
    awk "BEGIN { printf \"%.3f %.0f\n\", $time / 1e6 / $lines, $accesses / $lines }"
}

anonymous_kb() {
    owner_processes | xargs -I PID cat /proc/PID/status | awk '/^RssAnon/ { sum += $2 } END { print sum }'
}

ulimit -S -n "$(ulimit -H -n)"
mkdir -p .likwid/groups/ICX
write_group >.likwid/groups/ICX/NPERF.txt
events=$(awk '/^[A-Z]+[0-9][^ ]* [A-Z_0-9]+$/ { print $2 ":" $1 }' .likwid/groups/ICX/NPERF.txt | paste -sd,)

read -r without _ <<<"$(our_cost 1 counters=off)"
read -r with our_accesses <<<"$(our_cost 2 counters=on)"
read -r peer peer_accesses <<<"$(peer_cost NPERF)"
read -r bare _ <<<"$(peer_cost "$events")"
awk -v without="$without" -v with="$with" -v peer="$peer" -v bare="$bare" 'BEGIN {
    ours = with - without
    printf "Counters, CPU time for a sample of 128 CPUs\n"
    printf "  nperf %.2f ms, likwid-perfctr -t %.2f ms: %.3fx (target: at most 0.2x)\n", ours, peer, ours / peer
    printf "  likwid-perfctr -t with bare events and no metrics %.2f ms: %.3fx\n", bare, ours / bare }'
echo "  register accesses: nperf $our_accesses, likwid-perfctr -t $peer_accesses"

"$BUILD/tests/pmu-day" store/*/2/*.h5 all all.h5
"$BUILD/tests/pmu-day" store/*/2/*.h5 counters counters.h5
stat -c %s all.h5 counters.h5 | xargs | awk '{
    printf "Counters, a 24-hour step on 128 CPUs\n"
    printf "  nperf %.2f MB (target: at most 4), of which counters %.2f; SUPReMM 8.7 MB: %.2fx\n",
        $1 / 1e6, $2 / 1e6, $1 / 8.7e6 }'

OPTIONS=interval=0.1 step 3.0 0-127 0-127 sleep 12 &
sleep 1
before=$(anonymous_kb)
sleep 10.5
echo "Counters, memory of the owner and its workers"
echo "  $before kB at the start, $(anonymous_kb) kB after 150 slices (target: no growth)"
wait $!
