#!/usr/bin/env bats
# How --nperf and the plugin's arguments reach the nodes, and the lines that end a job.
# shellcheck disable=SC2016,SC2154

load ../helpers
load helpers

CARRIER=SLURM_SPANK__SLURM_SPANK_OPTION_nperf_nperf

setup_file() {
    start_nperf_cluster
    export SRUN=$CLUSTER_DIR/slurm/bin/srun
}

teardown_file() {
    stop_nperf_cluster
}

setup() {
    set_plugin_arguments
}

@test "#SBATCH --nperf reaches inner steps, which may change or drop it" {
    job=$(run_job <<'END'
#!/bin/sh
#SBATCH --nperf=label=outer
srun true
srun --nperf=label=inner true
srun --nperf=off true
srun --export=NONE /bin/true
END
    )
    same "$(step_fact "$job" '[a-z0-9]*' job.label | xargs)" "outer inner outer outer"
    same "$(step_fact "$job" '[a-z0-9]*' step.id | xargs)" "0 1 3 batch"
}

@test "the option survives --export" {
    first=$(submit --nperf=label=kept --export=NONE --wrap "$SRUN /bin/true")
    second=$(submit --nperf --export=NIL --wrap "$SRUN /bin/true")
    wait_for_job "$first,$second"
    same "$(step_fact "$first" batch job.label)" kept
    same "$(step_fact "$second" '[a-z0-9]*' step.id | xargs)" "0 batch"
}

@test "the record has the time limit, where Slurm tells it" {
    job=$(run_job --nperf --time=7 --wrap 'echo ${SLURM_JOB_END_TIME:+420}')
    same "$(step_fact "$job" batch job.time_limit)" "$(<"$WORK/$job.out")"
}

@test "a bad option is refused at submission, and the valid ones are named" {
    for command in "sbatch --wrap" srun salloc; do
        read -ra words <<<"$command"
        run ! as_user "${words[0]}" --nperf=bind=sockets "${words[@]:1}" true
        [[ $output == *"bad option 'bind=sockets'; valid: off, bind=auto|tasks|threads|off"* ]]
    done
    same "$(as_admin squeue --noheader)" ""
}

@test "a bad option that sbatch did not see is refused on the node, and the job runs" {
    echo "$CARRIER=interval=0" | tr '\n' '\0' | install -m 644 /dev/stdin "$WORK/variables"
    job=$(run_job --export=ALL --export-file=variables --wrap 'echo ran')
    ended_as "$job" COMPLETED 0:0 ran
    [[ $(<"$WORK/$job.err") == "nperf: no record: bad option 'interval=0'; valid: "* ]]
    same "$(records "$job")" ""
}

@test "a job without the option is not touched" {
    job=$(OMP_NUM_THREADS=2 run_job --exclusive --wrap \
        'srun -n1 sh -c "pgrep -x nperf-collect; env | grep -e OMP_P -e SLURM_NPERF -e SPANK_; true"')
    ended_as "$job" COMPLETED 0:0 ""
    same "$(<"$WORK/$job.err")$(records "$job")" ""
}

@test "default=on records every job that does not opt out" {
    set_plugin_arguments default=on
    plain=$(submit --wrap 'srun true')
    out=$(submit --nperf=off --export=NIL --wrap "$SRUN /bin/true")
    wait_for_job "$plain,$out"
    same "$(step_fact "$plain" '[a-z0-9]*' step.id | xargs)" "0 batch"
    same "$(<"$WORK/$out.err")$(records "$out")" ""
    run -0 as_user srun --nperf=off true
    same "$output" ""
}

@test "a bad argument in plugstack.conf is named to those who ask for nperf, and jobs run" {
    set_plugin_arguments defualt=on
    run -0 --separate-stderr as_user srun --nperf printenv SLURM_JOB_ID
    [[ $stderr == *"bad argument 'defualt=on' in plugstack.conf; valid: config="* ]]
    same "$(records "$output")" ""
    run -0 as_user srun true
    same "$output" ""
}

# ends_with_verdict ID TEXT: once, and the command that it names works.
ends_with_verdict() {
    local pattern
    pattern=$(grep -oP "^nperf: job $1: .*\(\K[a-z-]+(?=[,)])" <<<"$2")
    same "$(wc -w <<<"$pattern")" 1
    same "$(grep -c '^nperf: full report: ' <<<"$2")" 1
    as_user sh -c "$(tail -n 1 <<<"$2" | sed 's/^nperf: full report: //')" | grep -q "$pattern"
}

@test "a batch job's standard error ends with its verdict, once" {
    job=$(run_job --nperf --wrap 'srun true; srun true; echo last >&2')
    same "$(head -n 1 "$WORK/$job.err")" last
    ends_with_verdict "$job" "$(<"$WORK/$job.err")"
}

@test "so does that of a stand-alone srun and of salloc" {
    run -5 --separate-stderr as_user srun --nperf sh -c 'echo $SLURM_JOB_ID; exit 5'
    ends_with_verdict "$output" "$stderr"
    run -6 --separate-stderr as_user salloc --nperf \
        sh -c 'srun true; srun true; echo $SLURM_JOB_ID; exit 6'
    ends_with_verdict "$output" "$stderr"
}

@test "sbatch itself says nothing, also inside another job" {
    run -0 as_user salloc --quiet sbatch --quiet --nperf --hold --wrap true
    same "$output" ""
    as_user scancel --state=pending --name=wrap
}

@test "an srun that joins a running job, and a job that recorded nothing, get no closing lines" {
    run -0 as_user salloc --quiet --nperf sh -c \
        'env -u SLURM_JOB_ID -u SLURM_JOBID srun --jobid $SLURM_JOB_ID true 2>&1 | wc -c'
    same "${lines[0]}" 0
    run -0 as_user salloc --quiet --nperf true
    same "$output" ""
}

@test "without a configuration, records go to the user's own data folder" {
    mv "$CONFIG" "$CONFIG.away"
    echo "optional $PREFIX/lib/slurm/nperf.so" >"$CLUSTER_DIR/plugstack.conf"
    job=$(as_user env XDG_DATA_HOME="$WORK/data" \
        sbatch --parsable --wait --error=%j.err --nperf --wrap true) || true
    mv "$CONFIG.away" "$CONFIG"
    same "$(STORE=$WORK/data/nperf step_fact "$job" batch step.complete)" 1
    grep -q "^nperf: job $job: " "$WORK/$job.err"
}
