#!/bin/bash
# The ceilings of "nperf machine measure" beside likwid-bench's, and the time that each takes.
#
# For each ceiling, every likwid-bench kernel that could set it is tried briefly, and the best is
# then run as a user would run it. Only those last runs count as likwid-bench's time. Both tools
# get the same working sets. likwid-bench leaves out write-allocate, so it is added to its figures.
#
# Usage: ceilings.sh [CORES...]     by default one core and the whole node
set -euo pipefail
export LC_ALL=C

nperf=${NPERF_BUILD:-$(dirname "$0")/../../build}/bin/nperf
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# of EXPRESSION: a value in our machine file.
of() {
    xmllint --xpath "string($1)" "$work/machine.xml"
}

# calculate EXPRESSION [DECIMALS]
calculate() {
    awk "BEGIN { printf \"%.${2:-0}f\", ($1) }"
}

# kernels NAME...: for each, likwid-bench's variant for the widest vectors of this CPU.
kernels() {
    local name
    for name in "$@"; do
        grep -x "${name}_${vectors}_fma" "$work/kernels" ||
            grep -x "${name}_$vectors" "$work/kernels" || grep -x "$name" "$work/kernels"
    done
}

# candidates CEILING
candidates() {
    case $1 in
    flops_dp) kernels peakflops ;;
    flops_sp) kernels peakflops_sp ;;
    flops_scalar) echo peakflops ;;
    memory) kernels load copy update daxpy stream triad store copy_mem stream_mem ;;
    *) kernels load copy update daxpy stream triad ;;
    esac
}

# working_set CEILING CORES: bytes.
working_set() {
    case $1 in
    l2) calculate "4 * $(of '//level[@name="l1"]/@size') * $2" ;;
    l3) calculate "4 * $(of '//level[@name="l2"]/@size') * $2" ;;
    memory) calculate "2^30 * ($2 > 1 ? $(of /machine/@numa_domains) : 1)" ;;
    *) calculate "$(of '//level[@name="l1"]/@size') * 2 / 3 * $2" ;;
    esac
}

# write_allocate CEILING KERNEL: the traffic over what likwid-bench reports.
write_allocate() {
    case $1:$2 in
    l1:* | *_mem*) echo 1 ;;
    *:store*) echo 2 ;;
    *:copy*) echo 1.5 ;;
    *:stream*) echo 1.3333 ;;
    *:triad*) echo 1.25 ;;
    *) echo 1 ;;
    esac
}

# peer CEILING CORES KERNEL [OPTION...]: flop/s or B/s.
peer() {
    local ceiling=$1 cores=$2 kernel=$3 line=MByte/s: group rate
    shift 3
    [[ $ceiling != flops* ]] || line=MFlops/s:
    group=N:$(($(working_set "$ceiling" "$cores") / 1000))kB:$cores:1:$threads_per_core
    rate=$(likwid-bench -t "$kernel" -W "$group" "$@" 2>/dev/null |
        awk -v line=$line '$1 == line { print $2 }')
    : "${rate:?likwid-bench -t $kernel -W $group failed}"
    calculate "$rate * 1e6 * $(write_allocate "$ceiling" "$kernel")"
}

# best_kernel CEILING CORES: "RATE KERNEL", from runs that each move 2 GB a core.
best_kernel() {
    local kernel iterations
    iterations=$(calculate "2e9 * $2 / $(working_set "$1" "$2")")
    for kernel in $(candidates "$1"); do
        echo "$(peer "$1" "$2" "$kernel" -i "$iterations") $kernel"
    done | sort -n | tail -n 1
}

measure() {
    "$nperf" machine measure -o "$work/machine.xml" 2>"$work/log" || { cat "$work/log" >&2 && exit 1; }
}

# compare CEILING CORES: prints a row, and adds to peer_seconds.
compare() {
    local ours brief kernel start theirs
    ours=$(of "//ceiling[@name='$1' and @cores=$2]/@value")
    [ -n "$ours" ] || return 0
    read -r brief kernel < <(best_kernel "$1" "$2")
    if [ "$1" = memory ]; then
        # On a shared host the bandwidth drifts within a minute, so ours is taken anew, between
        # likwid-bench's two runs.
        measure
        ours=$(of "//ceiling[@name='memory' and @cores=$2]/@value")
    fi
    start=$EPOCHREALTIME
    theirs=$(peer "$1" "$2" "$kernel")
    peer_seconds=$(calculate "$peer_seconds + $EPOCHREALTIME - $start" 2)
    theirs=$((theirs > brief ? theirs : brief))
    printf '%-13s %5d %9s %9s %6s  >= 0.97  %s\n' "$1" "$2" "$(calculate "$ours / 1e9" 1)" \
        "$(calculate "$theirs / 1e9" 1)" "$(calculate "$ours / $theirs" 2)" "$kernel"
}

start=$EPOCHREALTIME
measure
our_seconds=$(calculate "$EPOCHREALTIME - $start" 2)

case $(of '//ceiling/@source') in
*avx512*) vectors=avx512 ;;
*avx2*) vectors=avx ;;
*) vectors=sse ;;
esac
likwid-bench -a | cut -d ' ' -f 1 >"$work/kernels"
threads_per_core=$(lscpu | awk -F : '/Thread\(s\) per core/ { print $2 + 0; exit }')
counts=("$@")
[ $# -gt 0 ] || mapfile -t counts < <(printf '1\n%s\n' "$(of /machine/@cores)" | uniq)

echo "Ceilings in Gflop/s and GB/s"
printf '%-13s %5s %9s %9s %6s  %-7s  %s\n' ceiling cores nperf likwid ratio target kernel
peer_seconds=0
for cores in "${counts[@]}"; do
    for ceiling in flops_dp flops_sp flops_scalar l1 l2 l3 memory; do
        compare $ceiling "$cores"
    done
done
printf '%-19s %9s %9s %6s  <= 0.20\n' seconds "$our_seconds" "$peer_seconds" \
    "$(calculate "$our_seconds / $peer_seconds" 2)"
