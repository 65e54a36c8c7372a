#!/bin/bash
# Sampled flop rates and memory bandwidths beside the true ones, for kernels of known work.
#
#     loops.sh [PATTERN]      only the cases whose line below matches
#
# Each kernel runs for SECONDS_EACH under "nperf run" and counts its own work; its traffic follows
# from its streams, with write-allocate. nperf's figures are those of the XML summary, for the
# whole job. Both are divided by the job's elapsed time. A "memory" case must be within 10% in flop
# rate and 15% in bandwidth. Any other must be within 25% or absent, and a "cache" case must never
# be called memory-bandwidth.
set -euo pipefail

ROOT=$(cd "$(dirname "$0")/../.." && pwd)
BUILD=${NPERF_BUILD:-$ROOT/build}
SECONDS_EACH=${SECONDS_EACH:-2}
# Several times the last cache, as in tests/kernels/driver.c.
MEGABYTES=$(lscpu -B -C=ONE-SIZE | awk 'END { size = int(4 * $1 / 1e6); print (size > 400 ? size : 400) }')

# Kind, threads, program, kernel, and its further arguments.
cases() {
    cat <<'END'
memory 1 gcc-O2 triad
memory 2 gcc-O3 triad
memory 1 clang-O2 triad
memory 2 clang-O3 daxpy
memory 1 gfortran-O2 daxpy
memory 2 gfortran-O3 triad
memory 1 gcc-O3 dot
memory 2 clang-O2 dot
memory 1 gcc-O3 triad_single
memory 1 gcc-O3 backward
memory 2 clang-O3 backward
memory 1 gcc-O2 strided
memory 1 gcc-O2 branchy
memory 2 clang-O3 branchy
memory 1 gcc-O3 polynomial
memory 2 gcc-O2 jacobi2d
memory 1 clang-O3 jacobi2d
memory 1 gfortran-O3 jacobi2d
memory 1 gcc-O3 jacobi3d
memory 2 clang-O3 jacobi3d
memory 1 gfortran-O2 jacobi3d
memory 2 gfortran-O3 jacobi3d
memory 1 gcc-O3 tiled
memory 2 gcc-O3 two_loops
memory 1 gcc-O2 matvec
memory 2 clang-O3 matvec
memory 1 gcc-O2 spmv
memory 2 clang-O2 spmv
memory 1 gcc-O3 spmv
memory 1 likwid-bench stream_avx 32
memory 2 likwid-bench triad_avx_fma 40
memory 1 likwid-bench stream_mem_avx 24
memory 2 likwid-bench daxpy_sse 24
memory 1 likwid-bench ddot 16
memory 1 numpy add_in_place
memory 1 numpy multiply
memory 1 numpy temporary
memory 1 numpy ddot
other 2 gcc-O3 triad 0 dynamic
other 1 gcc-O3 blocked
other 1 gcc-O2 chase
other 1 gcc-O2 scatter
cache 1 gcc-O2 pi
cache 2 clang-O3 pi
cache 1 gcc-O3 triad 24
cache 2 clang-O3 triad 400
cache 1 gfortran-O3 triad 6000
cache 1 gcc-O2 dot 8000
cache 2 gcc-O3 jacobi2d 4000
cache 1 gcc-O3 polynomial 200
cache 1 gcc-O3 matmul 6000
cache 1 gcc-O2 spmv 4000
cache 1 numpy dgemm
cache 2 numpy dgemm
END
}

# likwid_work THREADS KERNEL BYTES_PER_UPDATE: its two numbers, like those of our kernels. The
# kernels of likwid-bench all do two flops an update.
likwid_work() {
    likwid-bench -t "$2" -w "N:${MEGABYTES}MB:$1" -i $((SECONDS_EACH * 20000 / MEGABYTES)) 2>/dev/null |
        awk -v bytes="$3" '/^Number of Flops/ { print $NF, $NF / 2 * bytes }'
}

# work THREADS PROGRAM KERNEL ARGUMENT...: runs it, and prints its flops and bytes.
work() {
    local threads=$1 program=$2 kernel=$3
    shift 3
    export OMP_NUM_THREADS=$threads OPENBLAS_NUM_THREADS=$threads
    case $program in
    likwid-bench) likwid_work "$threads" "$kernel" "$@" ;;
    numpy) /usr/bin/python3 "$ROOT/tests/kernels/numpy_kernels.py" "$kernel" "$SECONDS_EACH" "$MEGABYTES" ;;
    *) "$BUILD/tests/kernels-$program" "$kernel" "$SECONDS_EACH" "$@" ;;
    esac
}

if [ "${1:-}" = --work ]; then
    shift
    work "$@"
    exit
fi

# judge KIND NAME FLOPS BYTES SUMMARY
judge() {
    local metric="/job/metrics/metric[@source='sampled'][@name"
    xmllint --xpath "concat(/job/@elapsed, ',', $metric='flop_rate']/@value, ',',
        $metric='memory_bandwidth']/@value, ',', $metric='rated_share']/@value, ',',
        /job/verdict/@pattern, ',', count(/job/findings/*[@pattern='memory-bandwidth']))" "$5" |
        awk -F, -v kind="$1" -v name="$2" -v flops="$3" -v bytes="$4" '
        function compare(truth, ours, tolerance) {
            printf " %7.2f", truth / 1e9
            if (ours == "") {
                printf " %7s %6s", "-", "-"
                return kind != "memory"
            }
            printf " %7.2f %6s", ours / 1e9, truth ? sprintf("%+.0f%%", 100 * (ours / truth - 1)) : "-"
            if (truth == 0)
                return ours < 0.5e9
            return ours > truth * (1 - tolerance) && ours < truth * (1 + tolerance)
        }
        NF { printf "%-6s %-32s", kind, name
          good = compare(flops / $1, $2, kind == "memory" ? 0.10 : 0.25)
          good = compare(bytes / $1, $3, kind == "memory" ? 0.15 : 0.25) && good
          printf " %5.0f%% %-4s %s\n", 100 * $4, good && !(kind == "cache" && $6) ? "ok" : "MISS", $5 }'
}

store=$(mktemp -d)
trap 'rm -rf "$store"' EXIT
printf '%-6s %-32s %7s %7s %6s %7s %7s %6s %6s %-4s %s\n' \
    kind "threads, program, kernel" Gflop/s nperf error GB/s nperf error rated "" verdict
cases | grep -E -e "${1:-.}" | while read -r kind name; do
    read -ra words <<<"$name"
    counted=$("$BUILD/bin/nperf" run --store "$store" -- "$0" --work "${words[@]}" 2>/dev/null </dev/null)
    "$BUILD/bin/nperf" report --store "$store" --format xml -o "$store/summary.xml" last
    judge "$kind" "$name" "${counted% *}" "${counted#* }" "$store/summary.xml"
done | tee "$store/table"
echo "$(grep -c ' ok ' "$store/table") of $(wc -l <"$store/table") cases meet the target"
