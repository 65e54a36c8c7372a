#!/bin/bash
# The check on a real GPU, Hopper or later, with nvcc and cuBLAS: "make test-gpu".
# Runs each kernel of kernels.cu under nperf, and gives its report to judge.sh. BUILD/gpu-check keeps
# the records, and in answers.tsv each kernel's name and own rates with what the driver said of it.
# A copy of that file in tests/data/nvml is played back by "make test".
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
build=${NPERF_BUILD:-$here/../../build}
out=$build/gpu-check
command -v nvcc >/dev/null || { echo "This check needs nvcc and an NVIDIA GPU." >&2 && exit 1; }
rm -rf "$out"
mkdir -p "$out"
nvcc -O2 -arch=native -o "$out/kernels" "$here/kernels.cu" -lcublas

status=0
for kernel in triad product double single half integer small pausing idle; do
    (sleep 5 && "$build/tests/gpu-ask" >"$out/said") &
    rates=$("$build/bin/nperf" run --store "$out/$kernel" -- "$out/kernels" $kernel 8 2>"$out/$kernel.err")
    wait $!
    read -r bytes flops <<<"$rates"
    printf '%s\t%s\t%s%s\n' $kernel "$bytes" "$flops" "$(<"$out/said")" >>"$out/answers.tsv"
    "$build/bin/nperf" report --store "$out/$kernel" --format xml last >"$out/$kernel.xml"
    "$here/judge.sh" "$out/$kernel.xml" $kernel "$bytes" "$flops" || status=1
done
exit $status
