#!/usr/bin/env bats
# Nsight Compute's profiles of matrix products, by the authors of LearningNote4Dev.

load ../helpers

setup() {
    isolate
    need_public_data ncu
}

# implied FILE: for each kernel and figure, a line with what the raw counts give.
implied() {
    python3 - "$1" <<'END'
import collections, csv, sys
launches = collections.defaultdict(dict)
for row in csv.DictReader(line for line in open(sys.argv[1]) if line[0] == '"'):
    launches[row["ID"], row["Kernel Name"]][row["Metric Name"]] = float(row["Metric Value"].replace(",", ""))
kernels = collections.defaultdict(collections.Counter)
for (_, name), counts in launches.items():
    kernels[name].update(counts)
    kernels[name]["s"] += counts["smsp__cycles_elapsed.avg"] / counts["smsp__cycles_elapsed.avg.per_second"]
for name, counts in kernels.items():
    flops = sum(n * (1 + ("fma" in key)) for key, n in counts.items() if "pred_on" in key)
    for figure, under in {"flop_rate": "s", "intensity": "dram__bytes.sum", "gpu_l2_intensity": "lts__t_bytes.sum",
                          "gpu_l1_intensity": "l1tex__t_bytes.sum"}.items():
        print(figure, flops / counts[under], name)
END
}

@test "each kernel has the flop rate and the intensities that its counts imply" {
    checked=0
    for file in "$PUBLIC_DATA"/ncu/*.csv; do
        "$NPERF" report --format xml "$file" >job.xml
        xmllint --noout --schema "$ROOT/etc/job.xsd" job.xml
        [ "$(verdict job.xml)" = gpu-underused ]
        while read -r figure expected kernel; do
            within "$(xpath job.xml "//region[@name='$kernel']//metric[@name='$figure']/@value")" \
                "$expected" 0.001
            checked=$((checked + 1))
        done < <(implied "$file")
    done
    [ $checked -ge 24 ]
}

@test "the kernels stand under the roofs of the GPU that is named" {
    "$NPERF" report --format xml --machine a100-80gb "$PUBLIC_DATA/ncu/gemm.csv" >job.xml
    [ "$(verdict job.xml)" = gpu-underused ]
    within "$(xpath job.xml "/job/ceilings/ceiling[@name='memory']/@value")" 1759e9 0.001
    within "$(xpath job.xml "/job/ceilings/ceiling[@name='flops_sp']/@value")" 10.575e12 0.001
    "$NPERF" report -o job.html "$PUBLIC_DATA/ncu/gemm.csv"
    grep -q 'gemm_v0.*, L2' job.html
}
