#!/usr/bin/env bats
# The configuration, the store, and the ways to name a job.

load ../helpers

setup() {
    isolate
    MINE=store/$(id -u)
}

make_job() {
    "$BUILD/tests/make-job" --store "$PWD/store" --tasks 18 --seconds 60 "$@" >/dev/null
}

report() {
    "$NPERF" report --store store --format xml "$@" >job.xml
}

@test "a record of version 1 opens whole" {
    report "$ROOT/tests/data/record-v1.h5"
    [ "$(verdict job.xml)" = memory-bandwidth ]
    [ "$(xpath job.xml /job/@name)" = cfd ]
    within "$(xpath job.xml /job/@elapsed)" 30 0.001
    within "$(metric job.xml memory_bandwidth)" 33.4e9 0.002
    within "$(metric job.xml flop_rate)" 1.82e9 0.003
}

@test "the manual's Python reads a record" {
    # shellcheck disable=SC2016
    sed -n '/^```python/,/^```$/{/^```/!p}' "$ROOT/docs/formats.md" >read.py
    run -0 /usr/bin/python3 read.py "$ROOT/tests/data/record-v1.h5"
    [[ $output == "1 n0001 5"?.?" CPU seconds" ]]
}

@test "a configuration is read as people save it" {
    make_job
    printf '\xef\xbb\xbf# ours\r\n\r\n[NPerf]\r\n  Store = %s/store \r\n' "$PWD" >nperf.conf
    run -0 "$NPERF" list --config nperf.conf
    [[ $output == *memory-bandwidth* ]]
    NPERF_CONFIG=nperf.conf run -0 "$NPERF" report last
}

@test "the sample configuration loads with every key set" {
    sed 's/^#\([a-z_]*=\)/\1/; /^#*thresholds=/d' "$ROOT/etc/nperf.conf.sample" >nperf.conf
    make_job
    run -0 "$NPERF" report --config nperf.conf --store store 1
}

@test "a bad configuration names the file and the cause" {
    for case in 'stor=/x|unknown key' 'store=x|absolute path' 'store=/x # ours|line of its own' \
        '[other]|unknown section' 'just words|just words'; do
        printf '[nperf]\n%s\n' "${case%|*}" >nperf.conf
        run -1 "$NPERF" list --config nperf.conf
        [[ $output == *nperf.conf*"${case#*|}"* ]]
    done
}

@test "a site's thresholds replace the shipped ones" {
    make_job
    printf '[nperf]\nthresholds=%s/ours.conf\n' "$PWD" >nperf.conf
    printf '[too-short]\nseconds=100\n' >ours.conf
    report --config nperf.conf 1
    [ "$(verdict job.xml)" = too-short ]

    printf '[too-short]\nseconds=1,5\n' >ours.conf
    run -1 "$NPERF" report --config nperf.conf --store store 1
    [[ $output == *"ours.conf: seconds in [too-short] must be a number"* ]]
    printf '[too-short]\nsecs=1\n' >ours.conf
    run -1 "$NPERF" report --config nperf.conf --store store 1
    [[ $output == *"no threshold 'secs'"* ]]
}

@test "records are private, or open to the group of a set-group-id store" {
    umask 0
    mkdir -m 1777 store
    make_job
    [ "$(stat -c %a "$MINE" "$MINE/1" "$MINE"/1/*.h5 | xargs)" = "700 700 600" ]

    umask 077
    rm -r store
    mkdir -m 3777 store
    make_job
    [ "$(stat -c %a "$MINE" "$MINE/1" "$MINE"/1/*.h5 | xargs)" = "2750 2750 640" ]
}

@test "a link in the user's place receives nothing" {
    mkdir store elsewhere
    ln -s "$PWD/elsewhere" "$MINE"
    run ! make_job
    [[ $output == *"is a link"* ]]
    [ -z "$(ls elsewhere)" ]
}

@test "someone else's folder in the user's place receives nothing" {
    [ "$(id -u)" = 0 ] || skip "only root can make another user's folder"
    install -d -m 777 -o 65534 "$MINE"
    run ! make_job
    [[ $output == *"belongs to user 65534"* ]]
    [ -z "$(ls "$MINE")" ]
}

@test "a job has an id, a folder, records and steps" {
    make_job --id 4 --steps 2
    make_job --id 42 --steps 2 --name wanted
    touch 42
    for name in 42 last "$MINE/42" "$(find "$MINE/42" -name '0.*')"; do
        report "$name"
        [ "$(xpath job.xml /job/@name)" = wanted ]
    done
    report 42.1
    within "$(xpath job.xml /job/@elapsed)" 30 0.05
    run -1 "$NPERF" report --store store 42.7
    [[ $output == *"no record of a step 7"* ]]
    run -1 "$NPERF" report --store store 2
    [[ $output == *"no job 2"* ]]
}

@test "an array is one summary, with its outlier" {
    make_job --id 10 --jobs 12 --array --behaviour "$(printf 'memory-bound,%.0s' {1..11})idle"
    report 10
    [ "$(verdict job.xml)" = memory-bandwidth ]
    [ "$(xpath job.xml 'count(/job/members/member)')" = 12 ]
    [ "$(xpath job.xml 'count(/job/members/member[@outlier="true"])')" = 1 ]
    report "$(xpath job.xml '/job/members/member[@outlier="true"]/@id')"
    [ "$(verdict job.xml)" = idle ]
}

@test "a damaged record costs only itself" {
    make_job --nodes 3
    truncate -s 3000 "$MINE"/1/*n0002*
    run -0 "$NPERF" report --store store 1
    [[ $output == *memory-bandwidth*n0002* ]]
}

@test "a file's ending chooses the format, and one that nperf cannot write is refused" {
    record=$ROOT/tests/data/record-v1.h5
    "$NPERF" report "$record" -o job.HTM
    grep -q '<svg' job.HTM
    for ending in csv pdf; do
        run -2 "$NPERF" report "$record" -o "job.$ending"
        [[ $output == *"unknown format '$ending'; valid: text, xml, html or json"* ]]
        [ ! -e "job.$ending" ]
    done
    "$NPERF" report "$record" -o job.42
    [ "$(cat job.42)" = "$("$NPERF" report "$record")" ]
}
