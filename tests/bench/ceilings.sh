#!/bin/bash
# The ceilings of "nperf machine measure" beside likwid-bench's, and the time that each takes.
#
# For each ceiling, every likwid-bench kernel that could set it is tried briefly, and the best is
# then run as a user would run it. Only those last runs count as likwid-bench's time. Both tools
# get the same working sets. likwid-bench leaves out write-allocate, so it is added to its figures.
# On a shared host the clock drifts, and L3 and memory vary by a third within seconds. So the tools
# take turns several more times, and the best of each counts.
#
# Usage: ceilings.sh [CORES...]     by default one core and the whole node
set -euo pipefail
export LC_ALL=C

MORE_TURNS=5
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
    local ceiling=$1 cores=$2 name=$3 line=MByte/s: group rate
    shift 3
    [[ $ceiling != flops* ]] || line=MFlops/s:
    group=N:$(($(working_set "$ceiling" "$cores") / 1000))kB:$cores:1:$threads_per_core
    rate=$(likwid-bench -t "$name" -W "$group" "$@" 2>/dev/null |
        awk -v line=$line '$1 == line { print $2 }')
    : "${rate:?likwid-bench -t $name -W $group failed}"
    calculate "$rate * 1e6 * $(write_allocate "$ceiling" "$name")"
}

# briefly CEILING CORES KERNEL: a run that moves 2 GB a core.
briefly() {
    peer "$@" -i "$(calculate "2e9 * $2 / $(working_set "$1" "$2")")"
}

# best_kernel CEILING CORES: "RATE KERNEL".
best_kernel() {
    local name
    for name in $(candidates "$1"); do
        echo "$(briefly "$1" "$2" "$name") $name"
    done | sort -n | tail -n 1
}

measure() {
    "$nperf" machine measure -o "$work/machine.xml" 2>"$work/log" || { cat "$work/log" >&2 && exit 1; }
}

# raise ARRAY CEILING CORES RATE
raise() {
    local -n best=$1
    best[$2 $3]=$(calculate "$4 > ${best[$2 $3]:-0} ? $4 : ${best[$2 $3]:-0}")
}

our_ceiling() {
    of "//ceiling[@name='$1' and @cores=$2]/@value"
}

# compare CEILING CORES: adds a row, and to peer_seconds.
compare() {
    local brief start
    [ -n "$(our_ceiling "$@")" ] || return 0
    rows+=("$*")
    read -r brief "kernel[$*]" < <(best_kernel "$@")
    raise ours "$@" "$(our_ceiling "$@")"
    raise theirs "$@" "$brief"
    start=$EPOCHREALTIME
    raise theirs "$@" "$(peer "$@" "${kernel[$*]}")"
    peer_seconds=$(calculate "$peer_seconds + $EPOCHREALTIME - $start" 2)
}

take_another_turn() {
    local row ceiling cores
    measure
    for row in "${rows[@]}"; do
        read -r ceiling cores <<<"$row"
        raise ours "$ceiling" "$cores" "$(our_ceiling "$ceiling" "$cores")"
        raise theirs "$ceiling" "$cores" "$(briefly "$ceiling" "$cores" "${kernel[$row]}")"
    done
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

declare -A ours theirs kernel
rows=() peer_seconds=0
for cores in "${counts[@]}"; do
    for ceiling in flops_dp flops_sp flops_scalar l1 l2 l3 memory; do
        compare $ceiling "$cores"
    done
done
for _ in $(seq $MORE_TURNS); do take_another_turn; done

echo "Ceilings in Gflop/s and GB/s"
printf '%-13s %5s %9s %9s %6s  %-7s  %s\n' ceiling cores nperf likwid ratio target kernel
for row in "${rows[@]}"; do
    printf '%-13s %5d %9s %9s %6s  >= 0.97  %s\n' "${row% *}" "${row#* }" \
        "$(calculate "${ours[$row]} / 1e9" 1)" "$(calculate "${theirs[$row]} / 1e9" 1)" \
        "$(calculate "${ours[$row]} / ${theirs[$row]}" 2)" "${kernel[$row]}"
done
printf '%-19s %9s %9s %6s  <= 0.20\n' seconds "$our_seconds" "$peer_seconds" \
    "$(calculate "$our_seconds / $peer_seconds" 2)"
