#!/usr/bin/env bats
# nperf compare, on public profiles and on made-up ones.

load ../helpers
load ../studies/helpers

CALIPER=$PUBLIC_DATA/caliper

setup() {
    isolate
}

# result KERNEL VARIANT
result() {
    echo "//results/result[@kernel='$1' and @variant='$2']"
}

@test "all public profiles load, and Lassen's triad has 833 GB/s" {
    need_public_data caliper
    study compare "$CALIPER" --baseline O3
    is "concat(/comparison/@runs, ' ', count(//variant), ' ', /comparison/@baseline)" "12 8 quartz-gcc-O3"
    within "$(value "$(result Stream_TRIAD lassen-cuda-8388608)/@memory_bandwidth")" 833e9 0.001
    is "$(result Stream_TRIAD lassen-cuda-1048576)/@basis" flops
    within "$(value "$(result Stream_TRIAD lassen-cuda-1048576)/@speedup")" \
        "747.4e9 / $(value "$(result Stream_TRIAD quartz-gcc-O3)/@memory_bandwidth")" 0.001
    is "//fact[@name='cluster' and @value='lassen']/@variants" 2-5
}

# Of the files, a line each: a kernel and its time.
kernel_times() {
    for file; do
        "$NPERF" report "$file" --format json | jq -r '.regions[] | "\(.name) \(.elapsed)"'
    done
}

@test "-O3 against -O0 gives what the files' times imply" {
    need_public_data caliper
    kernel_times "$CALIPER"/*O0* >before
    kernel_times "$CALIPER"/*O3* >after
    "$NPERF" compare "$CALIPER"/*O[03]* --format json |
        jq -r '.results[] | select(.kernel and .variant == "quartz-gcc-O3") | "\(.kernel) \(.speedup)"' >ours
    [ "$(wc -l <ours)" = 67 ]
    awk 'FILENAME == "before" { a[$1] += $2 } FILENAME == "after" { b[$1] += $2 }
        FILENAME == "ours" && (a[$1] / b[$1] / $2 - 1) ^ 2 > 1e-10 { print; exit 1 }' before after ours
}

@test "the groups are SciPy's, and real repeats raise no alarm" {
    need_public_data caliper
    for level in O0 O3; do
        "$NPERF" compare "$CALIPER/quartz-gcc-$level"-* --fail-slower -o one.json
        "$NPERF" compare "$CALIPER" --baseline $level -o all.json
        "$ROOT/tests/studies/check_ward.py" <one.json
        between "$("$ROOT/tests/studies/check_ward.py" <all.json || echo differs)" 3 5
    done
}

@test "portability is Pennycook's, and 0 for a kernel that one variant lacks" {
    cali a.cali compiler=a k:1 only:1
    cali b.cali compiler=b k:1.25
    cali c.cali compiler=c k:2
    cali d.cali compiler=d k:1
    cali e.cali compiler=e k:5
    study compare ./*.cali
    within "$(value "$(result k a)/@portability")" 0.4878 0.0001
    is "$(result only a)/@portability" 0
}

@test "across machines, portability is of the shares of their roofs" {
    cali x.cali cluster=x a:1 b:1 c:1 d:1 e:2
    cali y.cali cluster=y a:3 b:3 c:3 d:3 e:12
    study compare x.cali y.cali
    is /comparison/@efficiency architectural
    within "$(value "$(result a x)/@portability")" 1 1e-6
    within "$(value "$(result e x)/@portability")" "1 / 3" 1e-6
}

@test "one slower kernel fails the comparison, but noise and a larger problem do not" {
    cali before/run1.cali os=1 a:1.00 b:2.00
    cali before/run2.cali os=1 a:1.01 b:2.02
    cali after/run1.cali os=1 a:1.00 b:2.40
    cali after/run2.cali os=1 a:1.02 b:2.42
    cali noisy/run1.cali os=1 a:1.00 b:1.90
    cali noisy/run2.cali os=1 a:1.01 b:3.00
    cali larger/run1.cali os=1 a:4:4e9 b:8:4e9
    run -3 "$NPERF" compare before after --fail-slower --format json
    [[ $output == *"1 kernel is slower: b (0.83x)"* ]]
    "$NPERF" compare before after
    "$NPERF" compare after/*.cali before/*.cali --fail-slower
    "$NPERF" compare before noisy larger --fail-slower
    run -3 "$NPERF" compare --baseline before after --fail-slower
    run -3 "$NPERF" compare --baseline before/run1.cali after/run1.cali --fail-slower
}

@test "a renamed kernel does not hide that the whole got slower" {
    cali old.cali os=1 setup:0.1 solve_v1:5
    cali new.cali os=1 setup:0.1 solve_v2:8
    run -3 "$NPERF" compare old.cali new.cali --fail-slower
}

@test "jobs are grouped by label, arrays are repeats, and a copy is none" {
    make_job --id 1 --jobs 3 --array --label before --seconds 100
    make_job --id 7 --jobs 2 --label after --seconds 125
    study compare --label before --label after
    is "concat(//variant[1]/@runs, ' ', //variant[2]/@runs, ' ', //variant[2]/@change)" "3 2 slower"
    within "$(value "//variant[2]/@speedup")" 0.8 0.001
    between "$(value "//variant[2]/@roof_share")" 0.9 0.96
    study compare 7 7 1 --baseline before
    is "concat(//variant[1]/@runs, ' ', //variant[2]/@runs)" "3 1"
    study compare 7 8 --fail-slower
    is "//variant[2]/@name" "after 8"
    run -1 "$NPERF" compare 7 8 --baseline other
    [[ $output == *"none of the variants: 'after 7', 'after 8'" ]]
    run -1 "$NPERF" compare 7
    run -1 "$NPERF" compare 7 99
}

@test "a GPU kernel's bandwidth is a share of both peaks, before and after" {
    ncu before.csv spmv:1:1112:80:32
    ncu after.csv spmv:0.8804:1112:80:32
    study compare before.csv after.csv
    within "$(value "$(result spmv before)/@gpu_memory_peak_share")" 0.715 0.002
    within "$(value "$(result spmv after)/@gpu_memory_peak_share")" 0.812 0.002
    between "$(value "$(result spmv after)/@gpu_memory_roof_share")" 0.9 0.95
    [[ $(value //finding) == *"theoretical bandwidth it uses 81.2% instead of 71.5%, and of the measured peak"* ]]
    "$NPERF" compare before.csv after.csv | grep -E '^spmv +2 .* 1.26 TB/s +81.2% +9[0-4].[0-9]%$'
}

@test "an application is judged by its time, and not by the mean of its kernels" {
    ncu old.csv solve:98:100:80:32 a:1:1:80:32 b:1:1:80:32
    ncu new.csv solve:48:100:80:32 a:1:1:80:32 b:1:1:80:32
    study compare old.csv new.csv
    within "$(value '//variant[2]/@speedup')" 2 0.001
}

@test "more measured flops excuse no longer time" {
    make_job --id 1 --name old --seconds 100
    make_job --id 2 --name new --seconds 200
    run -3 "$NPERF" compare 1 2 --fail-slower -o study.xml
    within "$(value '//variant[2]/@speedup')" 0.5 0.001
    [[ $(value //finding) == *"it does 2.00x the flops, at 1.00x the rate"* ]]
}

@test "truncated and foreign files are named with their line, and pass no gate" {
    cali a.cali os=1 k:1
    cali b.cali os=2 k:1
    head -c -40 a.cali >cut.cali
    echo hello >foreign.cali
    run -0 "$NPERF" compare ./*.cali
    [[ $output == *cut.cali*"line 11"*foreign.cali*"line 1"* ]]
    run -1 "$NPERF" compare ./*.cali --fail-slower
    run -1 "$NPERF" compare a.cali cut.cali
}

@test "names stay text in CSV" {
    cali a.cali os=1 '@SUM(1):1'
    cali b.cali os=2 '@SUM(1):2'
    [[ $("$NPERF" compare a.cali b.cali --format csv | tail -1) == "'@SUM(1),b,1,2,,0.5,time,slower,"* ]]
}
