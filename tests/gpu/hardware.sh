#!/bin/bash
# The check on a real GPU, Hopper or later, with nvcc and cuBLAS: "make test-gpu".
# A streaming kernel must get gpu-memory-bandwidth, with the bandwidth within 10% of its own count,
# and a matrix product gpu-compute. The records stay in BUILD/gpu-check.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
build=${NPERF_BUILD:-$here/../../build}
out=$build/gpu-check
command -v nvcc >/dev/null || { echo "This check needs nvcc and an NVIDIA GPU." >&2 && exit 1; }
rm -rf "$out"
mkdir -p "$out"
nvcc -O2 -arch=native -o "$out/kernels" "$here/kernels.cu" -lcublas

query() {
    xmllint --xpath "string($2)" "$out/$1.xml"
}

status=0
for case in triad:gpu-memory-bandwidth product:gpu-compute; do
    kernel=${case%:*}
    "$build/bin/nperf" run --store "$out/$kernel" -- "$out/kernels" "$kernel" >"$out/$kernel.work"
    "$build/bin/nperf" report --store "$out/$kernel" --format xml last >"$out/$kernel.xml"
    verdict=$(query "$kernel" /job/verdict/@pattern)
    echo "$kernel: $verdict, expected ${case#*:}"
    [ "$verdict" = "${case#*:}" ] || status=1
done

# The kernel's own rate is over its ten seconds; ours is over the time in which kernels ran.
awk -v bytes="$(head -n 1 "$out/triad.work")" \
    -v rate="$(query triad '/job/metrics/metric[@name="gpu_memory_bandwidth"]/@value')" \
    -v busy="$(query triad '/job/metrics/metric[@name="gpu_utilization"]/@value')" 'BEGIN {
    ratio = busy > 0 ? rate / busy / (bytes / 10) : 0
    printf "bandwidth: %.3f of the %.0f GB/s that the kernel counts\n", ratio, bytes / 1e10
    exit !(ratio >= 0.9 && ratio <= 1.1)
}' || status=1
exit $status
