#!/usr/bin/env bats
# nperf import, and reports of foreign files.

load ../helpers

setup() {
    isolate
}

# likwid_run FILE LINES: ten seconds in which two cores read that many cache lines.
likwid_run() {
    cat >"$1" <<END
TABLE,Group 1 Raw,MEM,3
Event,Counter,HWThread 0,HWThread 1
Runtime (RDTSC) [s],TSC,10,10
CAS_COUNT_RD,MBOX0C0,$2,0
CAS_COUNT_WR,MBOX0C1,0,0
END
}

# archived_job ID
archived_job() {
    local folder=archive/site/0/$1/1700000000
    mkdir -p "$folder"
    jq -n --argjson id "$1" '{jobId: $id, cluster: "site", startTime: 1700000000, duration: 120,
        numHwthreads: 4, resources: [{hostname: "n1"}]}' >"$folder/meta.json"
    jq -n '{mem_bw: {node: {unit: "GB/s", timestep: 60, series: [{hostname: "n1", data: [3, 5]}]}}}' |
        gzip >"$folder/data.json.gz"
}

store_state() {
    find "$XDG_DATA_HOME/nperf" -type f -printf '%p %i %T@\n' | sort
}

# likwid_sum FILE NAME: the sum of a row of LIKWID's own metrics, which are in millions.
likwid_sum() {
    awk -F '|' -v name="$2" '{ gsub(/^ +| +$/, "", $2) }
        $2 == name { for (i = 3; i < NF; i++) sum += $i } END { printf "%.9g", sum * 1e6 }' "$1"
}

@test "an import prints an id that reports take, and a second one changes nothing" {
    likwid_run run.csv 1e9
    id=$("$NPERF" import run.csv)
    before=$(store_state)
    cp run.csv copy.csv
    run --separate-stderr -0 "$NPERF" import copy.csv
    [ "$output" = "$id" ]
    # shellcheck disable=SC2154
    [[ $stderr == *"0 imported, 1 already in the store"* ]]
    [ "$(store_state)" = "$before" ]
    "$NPERF" report "$id" -o job.xml
    within "$(metric job.xml memory_bandwidth)" 6.4e9 0.0001
}

@test "the label and the node type stay with the job" {
    likwid_run run.csv 1e9
    id=$("$NPERF" import --label 'first try' --machine icelake-8360y run.csv)
    "$NPERF" report "$id" -o job.xml
    grep -q 'first try' job.xml
    grep -q icelake-8360y job.xml
    run -1 "$NPERF" import --machine abacus run.csv
    [[ $output == *abacus* ]]
}

@test "a damaged job of an archive is named and skipped" {
    for id in 1 2 3; do archived_job $id; done
    truncate -s 30 archive/site/0/2/1700000000/data.json.gz
    ln -s .. archive/site/loop
    run --separate-stderr -1 "$NPERF" import archive
    [ "$output" = $'site-1\nsite-3' ]
    [[ $stderr == *0/2/1700000000/data.json.gz*"1 skipped" ]]
    "$NPERF" report site-3 -o job.xml
    within "$(metric job.xml memory_bandwidth)" 4e9 0.0001
}

@test "foreign, missing and no files are refused" {
    echo hello >notes.txt
    mkdir empty
    for path in notes.txt empty absent "$NPERF"; do
        run -1 "$NPERF" import "$path"
        [[ $output == *"$path"* ]]
    done
    run -2 "$NPERF" import
    [ ! -e "$XDG_DATA_HOME/nperf" ]
}

@test "flop rate and bandwidth are LIKWID's own in every SPEChpc file" {
    need_public_data likwid
    for file in "$PUBLIC_DATA"/likwid/spechpc*/*-MEM_DP.txt; do
        "$NPERF" report --machine icelake-8360y "$file" -o job.xml
        within "$(metric job.xml flop_rate)" "$(likwid_sum "$file" 'DP [MFLOP/s]')" 0.001
        within "$(metric job.xml memory_bandwidth)" \
            "$(likwid_sum "$file" 'Memory bandwidth [MBytes/s]')" 0.001
    done
}

@test "the SPEChpc codes that their authors call memory bound are so, and the others never" {
    need_public_data likwid
    findings() {
        "$NPERF" report --machine icelake-8360y --format json "$1" | jq -r '.findings[].pattern'
    }
    for file in "$PUBLIC_DATA"/likwid/spechpc/{pot3d,tealeaf,clvleaf}-{9,18,36,72}-MEM_DP.txt; do
        [ "$(findings "$file" | head -n 1)" = memory-bandwidth ]
    done
    for file in "$PUBLIC_DATA"/likwid/spechpc/{lbm,soma,sph_exa,sweep}-*-MEM_DP.txt; do
        found=$(findings "$file")
        [[ $found && $found != *memory-bandwidth* ]]
        [[ ${file##*/} != soma* || $found == *scalar-code* ]]
    done
}

@test "the groups of one SPEChpc run make one job, also amid the other runs" {
    need_public_data likwid
    run=$PUBLIC_DATA/likwid/spechpc/lbm-72
    id=$("$NPERF" import "$run"-*)
    "$NPERF" report "$id" -o job.xml
    for level in 2 3; do
        within "$(metric job.xml l${level}_bandwidth)" \
            "$(likwid_sum "$run-L$level.txt" "L$level bandwidth [MBytes/s]")" 0.001
    done
    "$NPERF" import "$PUBLIC_DATA/likwid/spechpc" >ids
    grep -qx "$id" ids
    runs=("$PUBLIC_DATA"/likwid/spechpc/*-MEM_DP.txt)
    [ "$(wc -l <ids)" = ${#runs[@]} ]
}

@test "each run of a file is a step, with LIKWID's own bandwidth" {
    need_public_data likwid
    for file in "$PUBLIC_DATA"/likwid/triad/*.csv "$PUBLIC_DATA"/likwid/lulesh/icelake-mpi-*.csv; do
        "$NPERF" report "$file" -o job.xml
        mapfile -t own < <(awk -F , '$1 == "Memory bandwidth [MBytes/s]" {
            sum = 0; for (i = 2; i <= NF; i++) sum += $i; printf "%.9g\n", sum * 1e6 }' "$file")
        [ "$(xpath job.xml 'count(/job/steps/step)')" = ${#own[@]} ]
        last="/job/steps/step[last()]/metrics/metric[@name='memory_bandwidth']/@value"
        within "$(xpath job.xml "$last")" "${own[-1]}" 0.001
    done
}

@test "marker regions have their own figures" {
    need_public_data likwid
    "$NPERF" report "$PUBLIC_DATA/likwid/lulesh/icelake-marker-regions.csv" -o job.xml
    [ "$(xpath job.xml 'count(/job/regions/region)')" = 22 ]
    flops="//region[@name='CalcEnergyForElems:KERNEL_2']/metrics/metric[@name='flop_rate']/@value"
    within "$(xpath job.xml "$flops")" 3609.5687e6 0.001
}

@test "the emmy job draws 63.6 GB/s a node of 80" {
    need_public_data clustercockpit
    "$NPERF" import "$PUBLIC_DATA/clustercockpit/archive"
    "$NPERF" report 1403244 -o job.xml
    within "$(metric job.xml memory_bandwidth)" '32 * 63.57e9' 0.002
    within "$(metric job.xml memory_roof_share)" '63.57 / 80' 0.002
}

@test "all Caliper files load, and Lassen's triad reaches 833 GB/s" {
    need_public_data caliper
    files=("$PUBLIC_DATA"/caliper/*.cali)
    [ "$("$NPERF" import "${files[@]}" | sort -u | wc -l)" = ${#files[@]} ]
    "$NPERF" report "$PUBLIC_DATA/caliper/lassen-cuda-8388608.cali" -o job.xml
    triad="//region[@name='Stream_TRIAD']/metrics/metric[@name='memory_bandwidth']"
    within "$(xpath job.xml "$triad/@value")" 833e9 0.001
    [ "$(xpath job.xml "$triad/@source")" = declared ]
}
