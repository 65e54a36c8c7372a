#!/usr/bin/env bats
# nperf cluster and nperf prune on synthetic and imported jobs. tests/slurm/cluster.bats has those
# that need Slurm or several users.
load ../helpers

setup() {
    isolate
    export XDG_CACHE_HOME=$PWD/cache TZ=UTC
    HOME_FOLDER=store/$(id -u)
}

make_job() {
    "$BUILD/tests/make-job" --store store --tasks 8 --seconds 3600 --interval 60 "$@" >/dev/null
}

# 8, 16 and 8 core-hours, a day apart from 2020-01-01.
make_three() {
    make_job --id 1 --user ann --account a --behaviour idle --command ./sleeper --start 1577872800
    make_job --id 2 --user bob --account b --behaviour compute-bound --nodes 2 --start 1577959200
    make_job --id 3 --user bob --account a --behaviour scalar --steps 2 --start 1578045600
}

cluster() {
    "$NPERF" cluster --store store --sacct none "$@"
}

# ask EXPRESSION [ARGUMENT...]
ask() {
    cluster -o report.xml "${@:2}" && xpath report.xml "$1"
}

is_valid() {
    xmllint --noout --schema "$ROOT/etc/cluster.xsd" "$1"
}

@test "totals, losses and advice" {
    make_three
    [ "$(ask /cluster/@jobs)" = 3 ]
    is_valid report.xml
    [ "$(xpath report.xml /cluster/@core_hours)" = 32 ]
    within "$(xpath report.xml /cluster/@lost_core_hours)" 8 0.01
    [ "$(xpath report.xml "//pattern[@name='compute-bound']/@lost_core_hours")" = 0 ]
    [ "$(xpath report.xml "//user[@name='bob']/@core_hours")" = 24 ]
    [ "$(xpath report.xml "concat(//fix[1]/@name, //fix[1]/@pattern, //fix[1]//example/@id)")" = annidle1 ]
    [ "$(xpath report.xml "//fix[@for='application']/@name")" = sleeper ]
    within "$(xpath report.xml "sum(//period/@core_hours)")" 32 0.0001
    within "$(xpath report.xml /cluster/@time_used)" 0.8 0.001
    [ "$(xpath report.xml //coverage/@known)" = false ]
    run -0 cluster
    [[ $output == *"1. ann: idle"* && $output == *"unknown without Slurm's accounting"* ]]
    [ "$(cluster --by account --format csv | cut -d, -f1-3 | xargs)" = "name,jobs,core_hours a,2,16 b,1,16" ]
}

@test "filters" {
    make_three
    [ "$(ask /cluster/@jobs --user bob)" = 2 ]
    [ "$(ask /cluster/@jobs --user bob,ann --account A)" = 2 ]
    [ "$(ask /cluster/@jobs --pattern idle --machine icelake-8360y --partition work)" = 1 ]
    [ "$(ask /cluster/@jobs --since 2020-01-02T10:30)" = 2 ]
    [ "$(ask /cluster/@jobs --since 01/02/20 --until 2020-01-03)" = 1 ]
    [ "$(ask /cluster/@jobs --since now-7days)" = 0 ]
    is_valid report.xml
    run -0 cluster --user bob
    [[ $output == "The jobs of bob"* && $output == *scalar-code* && $output != *"ann"[!o]* ]]
    for wrong in --since=someday --by=colour --pattern=slow --top=-1 --user= 42; do
        run -2 cluster $wrong
    done
}

@test "an empty store gives an empty report in every format" {
    for format in text xml html json csv; do
        cluster --format $format >report 2>messages
        [ -s report ]
        grep -q "no job in" messages
    done
}

@test "the index follows the store, the thresholds and the machine files" {
    make_three
    [ "$(ask /cluster/@jobs)" = 3 ]
    [ "$(stat -c %a cache/nperf cache/nperf/*.sqlite | xargs)" = "700 600" ]
    make_job --id 4
    [ "$(ask /cluster/@jobs --cached)" = 3 ]
    [ "$(ask /cluster/@jobs)" = 4 ]
    rm -r "$HOME_FOLDER/4"
    [ "$(ask /cluster/@jobs)" = 3 ]

    mkdir machines
    printf '[nperf]\nthresholds=%s\nmachines=%s\n' "$PWD/limits" "$PWD/machines" >nperf.conf
    printf '[too-short]\nseconds=2\n' >limits
    [ "$(ask "count(//pattern)" --config nperf.conf)" = 3 ]
    sed 's/name="icelake-8360y"/name="ours"/' "$ROOT/machines/types/icelake-8360y.xml" >machines/ours.xml
    [ "$(ask //machine/@name --config nperf.conf)" = ours ]
    printf '[too-short]\nseconds=9999\n' >limits
    [ "$(ask //pattern/@name --config nperf.conf --cached)" = too-short ]
    rm -r "$HOME_FOLDER"
    [ "$(ask /cluster/@jobs --config nperf.conf --cached)" = 0 ]
}

@test "the index survives damage, a kill, runs at once, and having no place" {
    make_job --jobs 150 --behaviour random --tasks 2
    cluster -o first.xml
    index=$(echo cache/nperf/*.sqlite)
    for pages in 0 4; do
        head -c 16384 /dev/zero | tr '\0' x | dd of="$index" bs=16384 seek=$pages conv=notrunc
        cluster --format xml | cmp first.xml -
    done

    rm -r cache
    run timeout -s KILL 0.05 "$NPERF" cluster --store store --sacct none
    cluster -o second.xml &
    cluster -o third.xml
    wait $!
    cmp first.xml second.xml
    cmp first.xml third.xml

    XDG_CACHE_HOME=$PWD/first.xml cluster --format xml 2>messages | cmp first.xml -
    grep -q "without an index" messages
}

@test "an index of version 1 is read, and one of another version rebuilt" {
    make_job --id 9
    cluster -o first.xml
    load_index() {
        sed "s|'0/|'$(id -u)/|" | /usr/bin/python3 -c 'import sqlite3, sys
index = sqlite3.connect(sys.argv[1])
index.executescript("DROP TABLE folders; DROP TABLE runs; DROP TABLE remedies;" + sys.stdin.read())
' cache/nperf/*.sqlite
    }
    load_index <"$ROOT/tests/data/index-v1.sql"
    [ "$(ask "concat(/cluster/@jobs, ' ', /cluster/@core_hours)" --cached)" = "2 32" ]
    [ "$(xpath report.xml "concat(//fix/@name, //fix/@pattern, //job[2]/@verdict)")" = annidlecompute-bound ]
    within "$(xpath report.xml /cluster/@lost_core_hours)" 8 0.01
    within "$(xpath report.xml /cluster/@memory_used)" 0.85 0.001
    sed 's/user_version = 1/user_version = 99/' "$ROOT/tests/data/index-v1.sql" | load_index
    cluster --cached --format xml | cmp first.xml -
}

@test "a damaged record is named and skipped until it is mended" {
    make_three
    record=$(echo "$HOME_FOLDER"/1/*.h5)
    cp "$record" saved
    truncate -s 1000 "$record"
    mkfifo "$HOME_FOLDER/2/pipe.h5"
    mkdir "$HOME_FOLDER/9"
    run -0 cluster -o report.xml
    [[ $output == *"${record##*/}"* && $output == *pipe.h5* ]]
    [ "$(xpath report.xml "concat(/cluster/@jobs, count(//problem))")" = 22 ]
    cat saved >"$record"
    [ "$(ask /cluster/@jobs)" = 3 ]
}

@test "a saved sacct file gives coverage, charges and states" {
    make_three
    cat >sacct <<END
JobID|User|Account|State|Start|Elapsed|Timelimit|AllocCPUS
1|ann|a|TIMEOUT|2020-01-01T10:00:00|01:00:00|01:00:00|16
2|bob|chemistry|COMPLETED|2020-01-02T10:00:00|01:00:00|10:00:00|16
2.0||chemistry|COMPLETED|2020-01-02T10:00:00|01:00:00||16
5|eve|a|COMPLETED|2020-01-02T10:00:00|1-00:00:00|UNLIMITED|4
END
    [ "$(ask //coverage/@share --sacct sacct)" = 0.25 ]
    is_valid report.xml
    [ "$(xpath report.xml "concat(/cluster/@core_hours, ' ', //coverage/@uncharged_jobs)")" = "40 1" ]
    within "$(xpath report.xml "//state[@name='TIMEOUT']/@lost_core_hours")" 16 0.01
    [ "$(xpath report.xml "//account[@name='chemistry']/@time_used")" = 0.1 ]
    [ "$(ask //coverage/@share --sacct sacct --user bob)" = 1 ]
    printf '\357\273\277' | cat - sacct | sed 's/|/;/g; s/$/\r/; 1s/.*/\L&/' >saved.csv
    [ "$(ask //coverage/@share --sacct saved.csv)" = 0.25 ]
    run -1 cluster --sacct <(sed 's/1-00:00:00/a day/' sacct)
    [[ $output == *"line 5: Elapsed"* ]]
    run -1 cluster --sacct <(cut -d'|' -f1-5 sacct)
    [[ $output == *AllocCPUS* ]]
}

@test "jobs without time or CPUs, and a change of the clocks, spoil no total" {
    export TZ=CET-1CEST,M3.5.0,M10.5.0/3
    make_job --id 1 --start "$(date -d 2020-10-24T23:30Z +%s)" --seconds 10800 --behaviour idle
    make_job --id 2 --start "$(date -d 2020-10-25T09:00Z +%s)" --seconds 0.001
    cat >sacct <<END
JobID|State|Start|End|AllocCPUS
1|COMPLETED|2020-10-25T01:30:00|2020-10-25T03:30:00|8
2|FAILED|2020-10-25T10:00:00|2020-10-25T10:00:00|8
3|CANCELLED by 5|None|2020-10-25T10:00:00|0
END
    [ "$(ask "concat(/cluster/@jobs, ' ', /cluster/@core_hours)" --sacct sacct)" = "2 24" ]
    is_valid report.xml
    [ "$(xpath report.xml "concat(//coverage/@jobs, ' ', //coverage/@share)")" = "2 1" ]
    [ "$(xpath report.xml "//job[@id=2]/@verdict")" = too-short ]
    cluster --sacct sacct -o report.html
    run -1 grep -wiE 'nan|inf' <(sed '/<script>/,/<\/script>/d' report.html) <(cluster --sacct sacct)
}

@test "public sacct output is read" {
    need_public_data sacct
    for file in "$PUBLIC_DATA"/sacct/*.csv; do
        [ "$(ask //coverage/@jobs --sacct "$file")" = 2 ]
        within "$(xpath report.xml //coverage/@core_hours)" "(25610 + 17) / 3600" 0.00001
    done
}

@test "an imported job stands under its archive's ceiling" {
    need_public_data clustercockpit
    "$NPERF" import --store store "$PUBLIC_DATA/clustercockpit/archive"
    "$NPERF" import --store store "$PUBLIC_DATA/clustercockpit/archive"
    [ "$(ask /cluster/@jobs)" = 2 ]
    job="//job[contains(@id, '1403244')]"
    within "$(xpath report.xml "$job/@node_memory_bandwidth")" 63.6e9 0.01
    within "$(xpath report.xml "$job/@node_memory_ceiling")" 80e9 0.0001
    [ "$(xpath report.xml "$job/@lost_core_hours")" = 0 ]
}

@test "names stay text in every format" {
    name=$'=1+1<script>"\'&\n\e[2J\xff'
    make_job --behaviour idle --name "$name" --user "$name" --account "$name" --command "$name"
    cluster -o report.xml
    is_valid report.xml
    [[ $(xpath report.xml //user/@name) == $'=1+1<script>"\'&\n'* ]]
    cluster --format json | /usr/bin/python3 -c 'import json, sys
assert json.load(sys.stdin)["users"][0]["name"].startswith("=1+1<script>")'
    for by in user job; do
        cluster --by $by --format csv | /usr/bin/python3 -c 'import csv, sys
heading, row = csv.reader(sys.stdin)
assert len(row) == len(heading) and not any(cell.startswith("=") for cell in row)'
    done
    [[ $(cluster | iconv -f utf-8 -t utf-8) != *$'\e'* ]]
    cluster -o pages
    [ "$(grep -o '<script>' pages/index.html | wc -l)" = 1 ]
}

@test "a folder of pages links each job to its report" {
    make_three
    cluster -o pages
    [ "$(stat -c %a pages)" = 700 ]
    diff <(grep -oP 'href="\Kjobs/[^"]*' pages/index.html | sort -u) <(cd pages && ls jobs/*)
    [ "$(find pages/jobs -type f | wc -l)" = 3 ]
    cluster --user ann -o pages
    [ "$(find pages/jobs -type f | wc -l)" = 1 ]
}

@test "Chromium finds no error, overflow or request in any cluster page" {
    cluster -o empty.html
    make_three
    cluster -o pages
    name=$(printf '</title><script>"W%.0s' {1..12})
    make_job --id 4 --behaviour idle --name "$name" --user "$name" --account "$name" --command "$name"
    for machine in icelake-8360y milan-7763 sapphirerapids-8470; do
        make_job --id $((${#machine} * 100)) --jobs 25 --behaviour random --tasks 2 --machine $machine
    done
    cluster --by account -o many.html
    cluster --user "$name" -o digest.html
    "$ROOT/tests/browser/check_pages.py" pages/index.html ./*.html
}

@test "a terminal sees progress" {
    make_three
    echo 'JobID|CPUTime' >sacct
    script -qec "'$NPERF' cluster --store store --sacct sacct -o report.xml" shown \
        </dev/null >/dev/null
    grep -q "Reading the accounting" shown
}

prune() {
    "$NPERF" prune --store store "$@"
}

# Without what pruning drops or adds.
judgement() {
    "$NPERF" report --store store --format json "$1" | /usr/bin/python3 -c 'import json, sys
job = json.load(sys.stdin)
print({key: job[key] for key in job if key not in sys.argv})' notes timelines heatmap course "${@:2}"
}

@test "prune shows what it would do, and keeps every verdict" {
    make_three
    make_job --id 4 --start "$(date +%s)" --seconds 10
    make_job --id 5 --behaviour hang --nodes 3 --sources samples --start 1578045600
    look() {
        judgement 3 && judgement 5 && judgement last && judgement 3.1 steps placement
        "$NPERF" list --store store && cluster --format xml
    }
    look >before
    run -0 prune --older-than 90d
    [[ $output == *"would remove the records of 4 jobs"* ]]
    [ "$(find store -name '*.h5' | wc -l)" = 9 ]
    prune --older-than 90d --delete
    [ "$(find store -name '*.h5' | wc -l)" = 1 ]
    rm -r cache
    look | diff before -
    "$NPERF" report --store store 5 -o page.html
    grep -q pruned page.html
    run -0 prune --older-than 90d --delete
    [[ $output == *"nothing to prune"* ]]
    run -2 prune --older-than 6m --delete
}

@test "a summary of version 1 is read, and a later one refused" {
    mkdir -p "$HOME_FOLDER/5"
    gzip <"$ROOT/tests/data/summary-v1.json" >"$HOME_FOLDER/5/summary.json.gz"
    "$NPERF" report --store store 5 -o job.xml
    [ "$(verdict job.xml)" = stall ]
    [ "$(xpath job.xml "concat(/job/@cores, //phase[1]/verdict/@pattern, //step/@id)")" = 2compute-bound0 ]
    within "$(metric job.xml cpu_utilization)" 0.296 0.01
    [ "$(ask "concat(/cluster/@core_hours, //machine/@name)")" = 2icelake-8360y ]
    jq '.version = 99' "$ROOT/tests/data/summary-v1.json" | gzip >"$HOME_FOLDER/5/summary.json.gz"
    run -1 "$NPERF" report --store store 5
    [[ $output == *"format version 99"* ]]
}

@test "a record counts once if it outlives its pruning, and a reused id adds a run" {
    make_three
    prune --older-than 1y --delete
    make_three
    make_job --id 1 --start 1600000000
    [ "$(ask "concat(/cluster/@jobs, ' ', /cluster/@core_hours)")" = "4 40" ]
    prune --older-than 1y --delete
    [ -z "$(find store -name '*.h5')" ]
    [ "$(ask "concat(/cluster/@jobs, ' ', /cluster/@core_hours)")" = "4 40" ]
}

has_grown() {
    awk "BEGIN { exit !($(ask /cluster/@core_hours 2>/dev/null) > $1) }"
}

@test "a running job grows in the index, and is not pruned" {
    mkfifo finish
    "$NPERF" run --store store -- timeout 60 cat finish 2>/dev/null 3>&- &
    hours=0
    for _ in 1 2; do
        until has_grown "$hours"; do
            kill -0 $!
            sleep 0.2
        done
        hours=$(xpath report.xml /cluster/@core_hours)
    done
    run -0 prune --older-than 0 --delete
    echo >finish
    wait $!
    [[ $output == *"nothing to prune"* ]]
    [ "$(ask //state/@name)" = COMPLETED ]
}

@test "prune leaves a job that it cannot sum up in full" {
    make_three
    echo junk >"$HOME_FOLDER/1/junk.h5"
    mkdir "$HOME_FOLDER/2/summary.json.gz"
    run -1 prune --older-than 1y --delete
    [[ $output == *junk.h5* && $output == *"cannot write summary.json.gz"* ]]
    [ "$(find store -name '*.h5' | wc -l)" = 4 ]
    echo '{"version": 1, "runs": [{"id": "3"}]}' >"$HOME_FOLDER/3/summary.json.gz"
    run -1 "$NPERF" report --store store 3
    [[ $output == *"summary.json.gz: it is damaged"* ]]
}

@test "imported jobs, with regions and GPU kernels, are the same after pruning" {
    need_public_data ncu
    need_public_data clustercockpit
    "$NPERF" import --store store "$PUBLIC_DATA/ncu" "$PUBLIC_DATA/clustercockpit/archive" >ids || true
    [ "$(wc -l <ids)" -gt 2 ]
    look() {
        while read -r id; do judgement "$id"; done <ids
    }
    look >before
    prune --older-than 0 --delete
    [ -z "$(find store -name '*.h5')" ]
    look | diff before -
}
