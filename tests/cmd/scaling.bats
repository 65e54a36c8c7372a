#!/usr/bin/env bats
# nperf scaling, on public measurements and on made-up jobs.

load ../helpers
load ../studies/helpers

SPECHPC=$PUBLIC_DATA/likwid/spechpc

setup() {
    isolate
}

size() {
    echo "/scaling/sizes/size[@concurrency=$1]"
}

@test "memory-bound codes saturate in the first NUMA domain and scale across domains" {
    need_public_data likwid
    for code in tealeaf pot3d clvleaf; do
        for machine in "" --machine=icelake-8360y; do
            study scaling ${machine:+"$machine"} "$SPECHPC/$code"-*
            is "concat(/scaling/@mode, ' ', /scaling/@shape, ' ', /scaling/@runs)" "strong saturating 7"
            is "concat($(size 9)/@shape, ' ', $(size 18)/@shape)" "saturating saturating"
            is "concat($(size 36)/@shape, ' ', $(size 72)/@shape)" "ideal ideal"
        done
        [[ $(value "//finding[@kind='saturating']") == *"first NUMA domain"*"with 9 cores"* ]]
        is "concat(//allocation/@limit, ' ', //allocation/@domain_limit)" "72 9"
    done
}

@test "a step is the product of locality and bandwidth, and cores past saturation are wasted" {
    need_public_data likwid
    study scaling "$SPECHPC"/tealeaf-{18,1,9,2,4}-*
    within "$(value "$(size 18)/@speedup")" "11224.0 / 2425.8" 0.001
    within "$(value "$(size 18)/@bandwidth_factor")" "75.3 / 72.8" 0.002
    within "$(value "$(size 18)/@locality_factor")" \
        "$(value "$(size 18)/@intensity") / $(value "$(size 9)/@intensity")" 0.001
    is "concat(//allocation/@limit, ' ', //allocation/@least_energy)" "9 9"
}

@test "energy is that of the same work where the problem grows" {
    need_public_data likwid
    study scaling "$SPECHPC"{,-two-nodes}/tealeaf-*
    is /scaling/@mode mixed
    [[ $(value "//finding[@kind='allocation']") == *" kJ for that of the smallest run." ]]
}

@test "declared bytes say nothing of the caches" {
    cali small.cali problem_size=1 k:1:1e9:8e9
    cali large.cali problem_size=2 k:1:2e9:8e9
    study scaling small.cali large.cali
    is "concat(/scaling/@unit, ' ', //kernel/@speedup, ' ', //kernel/@shape)" "size 2 ideal"
}

@test "lbm does not saturate, and sweep's fall is flagged" {
    need_public_data likwid
    for machine in "" --machine=icelake-8360y; do
        study scaling ${machine:+"$machine"} "$SPECHPC"/lbm-*
        is "count(//*[@shape='saturating' or @shape='falling'])" 0
    done
    study scaling "$SPECHPC"/sweep-*
    is "$(size 59)/@shape" falling
    is "count(//finding[@kind='falling'][starts-with(., 'From 58 to 59 cores')])" 1
}

@test "the runs in one file are a series, and files that repeat them add nothing" {
    need_public_data likwid
    study scaling "$PUBLIC_DATA"/likwid/lulesh/icelake-mpi-*
    is "concat(/scaling/@mode, ' ', /scaling/@runs)" "weak 4"
    within "$(value "$(size 64)/@speedup")" "119.9 / 4.18" 0.01
}

@test "a damaged file is named and left out, and two workloads are refused" {
    need_public_data likwid
    head -c 2000 "$SPECHPC/pot3d-4-MEM_DP.txt" >cut.txt
    run -0 --separate-stderr "$NPERF" scaling "$SPECHPC"/pot3d-[12]-* cut.txt
    # shellcheck disable=SC2154
    [[ $stderr == *"left out: cut.txt"*line* && $output == *"2 runs"* ]]
    run -1 "$NPERF" scaling "$SPECHPC"/{lbm,pot3d}-[12]-*
    [[ $output == *"one workload"* ]]
}

@test "jobs are found by label, and repeats give a spread" {
    make_job --id 1 --label cfd --tasks 8 --seconds 100 --sources os
    make_job --id 2 --label cfd --tasks 2 --seconds 380 --sources os
    make_job --id 3 --label cfd --tasks 2 --seconds 420 --sources os
    make_job --id 4 --label other --tasks 4
    study scaling --label cfd
    is "concat(/scaling/@mode, ' ', /scaling/@runs, ' ', /scaling/@shape)" "assumed-strong 3 ideal"
    within "$(value "$(size 2)/@spread")" 0.1 0.01
    within "$(value "$(size 8)/@speedup")" 4 0.01
    study scaling --label cfd --weak
    within "$(value "$(size 8)/@speedup")" 16 0.01
    run -1 "$NPERF" scaling --label none
    [[ $output == *"label 'none'"* ]]
    run -1 "$NPERF" scaling 2 3
    [[ $output == *"nperf compare"* ]]
    run -2 "$NPERF" scaling
}

@test "lost occupancy, poor warp efficiency and lost locality are told apart" {
    ncu k-sm20.csv good:8:100:80:32 empty:8:100:80:32 branchy:8:100:80:8 thrash:8:100:80:32
    ncu k-sm40.csv good:4:100:80:32 empty:6:100:50:32 branchy:4:100:80:8 thrash:6:160:80:32
    ncu k-sm80.csv good:2:100:80:32 empty:5:100:28:32 branchy:2:100:80:8 thrash:5:290:80:32
    study scaling k-sm{80,20,40}.csv
    is /scaling/@unit SM
    is "//kernel[@name='good']/@shape" ideal
    is "//kernel[@name='empty']/@shape" losing-occupancy
    is "//kernel[@name='branchy']/@shape" poor-warp-efficiency
    is "//kernel[@name='thrash']/@shape" losing-locality
}

@test "every format has the same figures, and the pages work in a browser" {
    for tasks in 1 4 18; do
        make_job --id $tasks --tasks $tasks --name '<b>&=cfd' --seconds 60
    done
    study scaling 1 4 18
    [ "$("$NPERF" scaling 1 4 18 --format json | jq .sizes[2].runs)" = 1 ]
    within "$("$NPERF" scaling 1 4 18 --format json | jq .sizes[2].speedup)" "$(value "$(size 18)/@speedup")" 1e-6
    [ "$("$NPERF" scaling 1 4 18 --format csv | tail -1 | cut -d, -f2,10)" = "18,$(value "$(size 18)/@speedup")" ]
    "$NPERF" scaling 1 4 18 -o scaling.html
    "$NPERF" compare 1 4 18 -o compare.html
    run -1 grep -F '<b>' ./*.html
    "$ROOT/tests/browser/check_pages.py" ./*.html
}
