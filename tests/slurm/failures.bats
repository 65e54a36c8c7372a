#!/usr/bin/env bats
# Whatever becomes of nperf's own programs, the job runs as it would have.
# shellcheck disable=SC2016,SC2154

load ../helpers
load helpers

setup_file() {
    start_nperf_cluster
}

teardown_file() {
    stop_nperf_cluster
}

setup() {
    set_plugin_arguments
}

# signal_collector SIGNAL: runs a job that does so to its own collector, once there is a record.
signal_collector() {
    run_job --nperf <<END
#!/bin/sh
until ls $STORE/*/\$SLURM_JOB_ID/*.h5 >/dev/null 2>&1; do sleep 0.05; done
kill -$1 \$(pgrep -n -x nperf-collect)
echo survived
exit 7
END
}

# step_says TEXT: a step keeps its output and exit code, and gets one line from nperf.
step_says() {
    run -4 --separate-stderr as_user salloc --quiet srun --quiet --nperf sh -c 'echo own; exit 4'
    same "$output" own
    same "$(grep nperf: <<<"$stderr")" "nperf: $1"
    nodes_are_up
}

# script NAME COMMAND
script() {
    printf '#!/bin/sh\n%s\n' "$2" | install -m 755 /dev/stdin "$1"
}

@test "a killed collector leaves a record that opens, and the job is its own" {
    job=$(signal_collector KILL)
    ended_as "$job" FAILED 7:0 survived
    same "$(head -n 1 "$WORK/$job.err")" "nperf: the record is incomplete: the collector ended early"
    h5dump "$(records "$job")" >/dev/null
    same "$(xpath "$(summarize "$job")" /job/@id)" "$job"
}

@test "a stopped collector is killed at the deadline" {
    job=$(signal_collector STOP)
    ended_as "$job" FAILED 7:0 survived
    same "$(head -n 1 "$WORK/$job.err")" \
        "nperf: the record is incomplete: the collector did not finish in time"
    h5dump "$(records "$job")" >/dev/null
}

@test "a collector that never answers holds a step for a few seconds, and is killed" {
    script "$PREFIX/tests/silent" 'exec sleep 1000'
    set_plugin_arguments collect_command="$PREFIX/tests/silent"
    step_says "no record: the collector did not finish in time"
    eventually bash -c "! $CLUSTER run pgrep -fx 'sleep 1000'"
}

@test "a collector that is missing or cannot run costs one line" {
    set_plugin_arguments collect_command=/no/such/program
    step_says "no record: cannot run /no/such/program: No such file or directory"
    set_plugin_arguments collect_command=/bin/false
    step_says "no record: the collector ended early"
}

@test "a store that cannot be written costs one line that names it" {
    printf '[nperf]\nstore=/dev/null/store\n' | install -m 644 /dev/stdin "$PREFIX/tests/bad.conf"
    set_plugin_arguments config="$PREFIX/tests/bad.conf"
    job=$(run_job --nperf --wrap 'echo own')
    ended_as "$job" COMPLETED 0:0 own
    same "$(wc -l <"$WORK/$job.err")" 1
    grep -q '^nperf: no record: .*/dev/null' "$WORK/$job.err"
}

@test "root neither runs nor obeys a file that a user can change" {
    need_root
    script "$WORK/collect" "touch $WORK/ran"
    chown 64001 "$WORK/collect"
    set_plugin_arguments collect_command="$WORK/collect"
    step_says "no record: $WORK/collect can be changed by others than root"
    [ ! -e "$WORK/ran" ]

    install -m 666 "$CONFIG" "$PREFIX/tests/open.conf"
    set_plugin_arguments config="$PREFIX/tests/open.conf"
    step_says "no record: $PREFIX/tests/open.conf can be changed by others than root"
}

@test "the report runs as the user, and a slow one leaves only its command" {
    mv "$PREFIX/bin/nperf" "$PREFIX/bin/real"
    script "$PREFIX/bin/nperf" "while read -r line; do echo \$line; done </proc/self/status >$WORK/status
        echo nperf: half; exec sleep 1000"
    job=$(run_job --nperf --wrap 'echo own')
    mv "$PREFIX/bin/real" "$PREFIX/bin/nperf"
    ended_as "$job" COMPLETED 0:0 own
    same "$(<"$WORK/$job.err")" "nperf: full report: $PREFIX/bin/nperf report --config $CONFIG $job"
    same "$(grep -E '^(Uid|Gid|Groups):' "$WORK/status" | xargs)" \
        "$(as_user grep -E '^(Uid|Gid|Groups):' /proc/self/status | xargs)"
    eventually bash -c "! $CLUSTER run pgrep -fx 'sleep 1000'"
}

@test "a standard error that takes no more does not keep the job from ending" {
    as_user mkfifo full
    exec {reader}<>"$WORK/full"
    job=$(run_job --nperf --error=full --wrap \
        'echo own; dd if=/dev/zero of=full bs=4096 oflag=nonblock 2>/dev/null; true')
    ended_as "$job" COMPLETED 0:0 own
    exec {reader}>&-
}
