#!/usr/bin/env bats
# Scaling studies of real jobs on one and two cores.
# shellcheck disable=SC2016

load ../helpers
load helpers
load ../studies/helpers

setup_file() {
    start_nperf_cluster
}

teardown_file() {
    stop_nperf_cluster
}

setup() {
    [ "$(lscpu --parse=core | grep -v '#' | sort -u | wc -l)" -ge 2 ] || skip "this needs two cores"
    cd "$BATS_TEST_TMPDIR" || return
}

# The same work, shared among the tasks of a step.
LOOP='awk "BEGIN { for (i = 0; i < 2e7 / $SLURM_NTASKS; i++) sum += i }"'

@test "jobs with a label are a series, whose speed-up is that of their times" {
    local one two
    two=$(run_job --nperf=label=loop --ntasks=2 --hint=nomultithread --wrap="srun sh -c '$LOOP'")
    one=$(run_job --nperf=label=loop --ntasks=1 --hint=nomultithread --wrap="srun sh -c '$LOOP'")
    user_nperf scaling --label loop --format xml >study.xml
    xmllint --noout --schema "$ROOT/etc/scaling.xsd" study.xml
    is "concat(//size[1]/@job, ' ', //size[2]/@job, ' ', //size[2]/@concurrency)" "$one $two 2"
    within "$(value '//size[2]/@speedup')" \
        "$(xpath "$(summarize "$one")" /job/@elapsed) / $(xpath "$(summarize "$two")" /job/@elapsed)" 0.001
}

@test "the steps of one job are a series too" {
    local job
    job=$(run_job --nperf --ntasks=2 --hint=nomultithread \
        --wrap='for n in 1 2; do srun --ntasks=$n --exact sleep 1; done')
    user_nperf scaling "$job" --format xml >study.xml
    is "concat(//size[1]/@job, ' ', //size[2]/@job)" "$job.0 $job.1"
}
