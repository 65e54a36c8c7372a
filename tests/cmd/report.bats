#!/usr/bin/env bats
# nperf report and nperf list, on synthetic jobs.

load ../helpers

HOSTILE=$'=cmd|"a,b"</title><script>alert(1)</script>\e[2J\xff'

setup() {
    isolate
    STORE=$XDG_DATA_HOME/nperf
}

make_job() {
    "$BUILD/tests/make-job" --store "$STORE" --tasks 18 --seconds 30 "$@" >/dev/null
}

@test "all formats give a job the same verdict" {
    make_job --id 42
    "$NPERF" report 42 -o job.xml
    xmllint --noout --schema "$BUILD/share/nperf/job.xsd" job.xml
    [ "$(verdict job.xml)" = memory-bandwidth ]
    [ "$(xpath job.xml /job/@start)" = 2027-01-02T10:00:00Z ]
    "$NPERF" report 42 --format json | jq -e '.verdict.pattern == "memory-bandwidth"'
    "$NPERF" report 42 | grep -q '(memory-bandwidth'
    "$NPERF" report 42 --format html | grep -q '>memory-bandwidth<.*>Memory</dt><dd>288 GiB<'
}

@test "arrays, phases, estimates and missing counters follow the schema" {
    make_job --id 10 --jobs 3 --array --behaviour memory-bound,idle
    make_job --id 20 --behaviour hang --seconds 600 --nodes 2 --steps 2
    make_job --id 30 --sources samples
    make_job --id 40 --sources os --seconds 0.5
    for job in 10 20 30 40; do
        "$NPERF" report "$job" --format xml | xmllint --noout --schema "$ROOT/etc/job.xsd" -
    done
}

@test "an array's tasks are named as Slurm spells them" {
    make_job --id 10 --jobs 6 --array --steps 2
    members() {
        "$NPERF" report "$1" --format json | jq -r '[.members[].id] | join(" ")'
    }
    [ "$(members '10_[1-2,5%3]')" = "10_1 10_2 10_5" ]
    [ "$(members '10_*')" = "$(members 10)" ]
    [[ $("$NPERF" report 12) == "Job 10_2 "* && $("$NPERF" report '10_[2]') == "Job 10_2 "* ]]
    [[ $("$NPERF" report 10_2.1) == "Job 10_2.1 "* && $("$NPERF" report last.0) == "Job 10_5.0 "* ]]
    for wrong in '10_[7-9]' '10_[' 10_6 10+1 '' $'10\xff.0'; do
        run -1 "$NPERF" report "$wrong"
        [[ $output == *"no job "* ]]
    done
}

@test "each part of a heterogeneous job stands under its own ceilings" {
    make_job --id 7 --alias 7+0 --tasks 72
    make_job --id 8 --alias 7+1 --tasks 104 --machine sapphirerapids-8470 --behaviour compute-bound
    "$NPERF" report 7 -o job.xml
    for part in 7+0:memory-bandwidth 7+1:compute-bound; do
        member="//member[@id='${part%:*}']"
        "$NPERF" report "${part%:*}" -o part.xml
        [ "$(xpath job.xml "$member/verdict/@pattern")" = "${part#*:}" ]
        [ "$(xpath job.xml "$member//ceiling[@name='memory']/@value")" = \
            "$(xpath part.xml "/job/ceilings/ceiling[@name='memory']/@value")" ]
    done
    [ "$(xpath job.xml "//member[1]//ceiling/@value != //member[2]//ceiling/@value")" = true ]
    [ "$(xpath job.xml /job/@cores)" = 176 ]
}

@test "a job is the same in any time zone, and across a change of the clocks" {
    make_job --start "$(date -d 2026-10-25T00:00Z +%s)" --seconds 7200
    TZ=UTC "$NPERF" report 1 -o utc.xml
    export TZ=CET-1CEST,M3.5.0,M10.5.0/3
    "$NPERF" report 1 --format xml | cmp utc.xml -
    [[ $("$NPERF" list) == *"2026-10-25 02:00  2 h 0 min"* ]]
}

@test "root reads another user's job with that user's rights" {
    [ "$(id -u)" = 0 ] || skip "only root can give a job away"
    make_job --id 1 --jobs 2 --array --user root
    make_job --id 3
    "$NPERF" report 1 -o before.html
    mkdir -p "$STORE/65534/4"
    mv "$STORE"/0/*@* "$STORE/65534"
    ln -s "$STORE"/0/3/*.h5 "$STORE/65534/4"
    chown -hR 65534 "$STORE/65534"
    "$NPERF" report 1 --format html | cmp before.html -
    run -1 "$NPERF" report 4
    [[ $output == *"Permission denied"* ]]
    "$NPERF" list --all --format json >jobs.json 2>messages
    [ "$(jq -r '[.jobs[] | .id + .user] | sort | join(" ")' jobs.json)" = "1_0nobody 1_1nobody 3u1" ]
    grep -q "skipping .*/4: .*Permission denied" messages
}

@test "a job that hung is not told that it uses the hardware well" {
    make_job --behaviour hang --seconds 3600
    for format in text html; do
        "$NPERF" report 1 --format $format | sed 's/Evidence and advice for each.*//' >shown
        grep -q compute-bound shown
        run -1 grep "The job uses the hardware well" shown
    done
}

@test "uneven work is found on many nodes, from counters and from code samples" {
    for sources in counters samples; do
        make_job --id ${#sources} --nodes 70 --tasks 4 --interval 2 --behaviour imbalanced --sources $sources
        "$NPERF" report ${#sources} -o job.xml
        [ "$(verdict job.xml)" = load-imbalance ]
    done
}

@test "the brief report ends with a command that gives the full one from anywhere" {
    STORE="it's a store" make_job --id 7
    run -0 "$NPERF" report --brief --store "it's a store" last
    [ "${#lines[@]}" -le 3 ]
    [[ ${lines[0]} == "nperf: job 7: "*memory-bandwidth* ]]
    STORE="it's a store" make_job --id 8
    cd /
    [[ $(bash -c "${lines[-1]#*full report: }") == "Job 7 "* ]]
}

@test "the brief report's command repeats only what is not the default" {
    make_job --id 7
    PATH=$BUILD/bin:$PATH run -0 nperf report --brief 7
    [ "${lines[-1]}" = "nperf: full report: nperf report 7" ]
    printf '[nperf]\nstore=%s\n' "$STORE" >site.conf
    PATH=$BUILD/bin:$PATH run -0 nperf report --brief --config "$PWD/site.conf" 7
    [[ ${lines[-1]} == *"nperf report --config "*site.conf*" 7" && $output != *--store* ]]
}

@test "colour needs a terminal, and NO_COLOR turns it off" {
    make_job
    export TERM=xterm NPERF
    unset NO_COLOR
    # shellcheck disable=SC2016
    local command='"$NPERF" report last'
    [[ $("$NPERF" report last) != *$'\e'* ]]
    [[ $(script -qec "$command" /dev/null </dev/null) == *$'\e['* ]]
    [[ $(NO_COLOR=1 script -qec "$command" /dev/null </dev/null) != *$'\e'* ]]
}

@test "wrong use is refused with the cause" {
    run -2 "$NPERF" report
    [[ $output == *"name a job"* ]]
    run -2 "$NPERF" report --brief --format xml 1
    run -2 "$NPERF" list -n -1
    run -2 "$NPERF" list 42
    run -1 "$NPERF" report 99
    [[ $output == *"no job 99"*--nperf* ]]
    make_job
    run -1 "$NPERF" report 1 -o missing/job.html
    [ "$output" = "nperf: cannot write to missing/job.html: No such file or directory" ]
    touch file
    for command in "report 1" list "cluster --sacct none" "prune --older-than 1d"; do
        read -ra words <<<"$command"
        run -1 "$NPERF" "${words[@]}" --store file
        [[ $output == *"Not a directory" ]]
    done
}

@test "list shows the newest jobs, a line each" {
    make_job --jobs 3 --behaviour memory-bound,idle
    run -0 "$NPERF" list -n 2
    [ "${#lines[@]}" = 3 ]
    [[ ${lines[1]} == "3 "*memory-bandwidth && ${lines[2]} == "2 "*idle ]]
    "$NPERF" list -n 0 --format json | jq -e '(.jobs | length) == 3 and .jobs[0].cores == 18'
    "$NPERF" list -o jobs.xml
    [ "$(xpath jobs.xml '//job[@id="2"]/@verdict')" = idle ]
}

@test "list of an empty store says how to record a job" {
    run -0 --separate-stderr "$NPERF" list
    # shellcheck disable=SC2154
    [[ -z $output && $stderr == *"sbatch --nperf"* ]]
    "$NPERF" list --format json | jq -e '.jobs == []'
}

@test "list names a damaged job and goes on" {
    make_job --jobs 2
    truncate -s 100 "$STORE"/*/2/*.h5
    run -0 --separate-stderr "$NPERF" list -n 1
    [[ ${lines[1]} == "1 "* && $stderr == *"skipping "*/2* ]]
}

@test "a hostile name is harmless in a terminal, a spreadsheet and a browser" {
    make_job --name "$HOSTILE" --user "$HOSTILE" --label "$HOSTILE" --command "$HOSTILE"
    [[ $("$NPERF" list --all)$("$NPERF" report last)$("$NPERF" report --brief last) != *$'\e'* ]]
    "$NPERF" list --format csv | python3 -c '
import csv, sys
[job] = csv.DictReader(sys.stdin)
assert job["name"].startswith("\x27=cmd|\"a,b\"") and job["cores"] == "18", job'
    "$NPERF" list -o list.html
    "$NPERF" report last -o job.html
    make_job --id 2 --seconds 3 --sources os
    make_job --id 3 --seconds 86400 --behaviour hang --sources samples
    "$NPERF" report 2 -o short.html
    "$NPERF" report 3 -o long.html
    "$ROOT/tests/browser/check_pages.py" ./*.html
}
