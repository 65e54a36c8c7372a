#!/bin/bash
# judge.sh REPORT KERNEL BYTES FLOPS: whether the XML report on a kernel of kernels.cu has the right
# verdict, and rates within 10% of the kernel's own bytes and flops a second.
set -euo pipefail

report=$1 kernel=$2 bytes=$3 flops=$4

metric() {
    xmllint --xpath "string(/job/metrics/metric[@name='$1']/@value)" "$report"
}

has_verdict() {
    local verdict
    verdict=$(xmllint --xpath 'string(/job/verdict/@pattern)' "$report")
    echo -n "$kernel: $verdict"
    [ "$verdict" = "$1" ]
}

# The job's mean has the program's start in it, and the kernel's own rate does not.
has_rate() {
    awk -v name="$1" -v own="$2" -v rate="$(metric "$1")" -v busy="$(metric gpu_utilization)" 'BEGIN {
        ratio = rate / busy / own
        printf ", %s %.3f times its own %.4g", name, ratio, own
        exit !(ratio >= 0.9 && ratio <= 1.1)
    }'
}

case $kernel in
triad) has_verdict gpu-memory-bandwidth && has_rate gpu_memory_bandwidth "$bytes" ;;
double | single) has_verdict gpu-compute && has_rate gpu_flop_rate "$flops" ;;
product | half) has_verdict gpu-compute && [ -z "$(metric gpu_flop_rate)" ] ;;
integer) has_verdict gpu-compute ;;
small | pausing) has_verdict gpu-underused ;;
idle) has_verdict gpu-idle ;;
*) false ;;
esac || { echo ": wrong" && exit 1; }
echo
