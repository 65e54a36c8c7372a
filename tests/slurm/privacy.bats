#!/usr/bin/env bats
# What docs/trust.md promises, as two ordinary users of the private cluster see it.
# shellcheck disable=SC2016,SC2154

load ../helpers
load helpers

setup_file() {
    if would_skip need_root; then return; fi
    start_nperf_cluster
    export ROOTS_OWN=$CLUSTER_DIR/roots-own
    install -d -m 700 "$ROOTS_OWN"
}

teardown_file() {
    stop_nperf_cluster
}

setup() {
    need_root
    rm -rf "$STORE"
    install -d -m 1777 "$STORE"
    printf '[nperf]\nstore=%s\nruntime_dir=%s\n' "$STORE" "$CLUSTER_DIR/run" >"$CONFIG"
}

as_other() {
    CLUSTER_USER=user2 as_user env XDG_CACHE_HOME="$WORK/cache-of-user2" "$@"
}

# record [SRUN_ARGUMENT...]: a job of user1's. Prints its id.
record() {
    as_user srun --quiet --nperf "$@" printenv SLURM_JOB_ID 2>/dev/null
}

# is_refused TEXT [SRUN_ARGUMENT...]: the job runs, and is told why it has no record.
is_refused() {
    run -0 --separate-stderr as_user srun --quiet --nperf "${@:2}" echo own
    same "$output" own
    [[ $stderr == *"nperf: no record: "*"$1"* ]] || { echo "$stderr" >&2 && return 1; }
}

is_empty() {
    same "$(ls -A "$1")" ""
}

@test "a user cannot read another's records, whatever that user's umask" {
    job=$(umask 0 && record --job-name=secret)
    same "$(find "$STORE" -mindepth 1 \( -perm /077 -o ! -uid 64001 \))" ""
    run -1 as_other cat "$(records "$job")"
    for name in "$job" "$(records "$job")"; do
        run -1 as_other "$PREFIX/bin/nperf" report "$name"
        [[ $output != *secret* ]]
    done
    run -0 as_other "$PREFIX/bin/nperf" list --all
    [[ $output != *secret* ]]
    user_nperf list | grep -q secret
}

@test "an index holds only what its user may read, and is that user's alone" {
    record --job-name=secret
    as_user "$PREFIX/bin/nperf" cluster --sacct none --format xml | grep -q secret
    run as_other "$PREFIX/bin/nperf" cluster --sacct none --format xml
    [[ $output != *secret* ]]
    run ! grep -rs secret "$WORK/cache-of-user2"
    grep -rq secret "$WORK/.cache/nperf"
    run -2 as_other grep -rq secret "$WORK/.cache/nperf"
}

@test "the group of a store with mode 3777 reads all, and changes nothing" {
    install -d -m 3777 -g 64002 "$STORE"
    job=$(record --job-name=secret)
    as_other "$PREFIX/bin/nperf" report "$job" | grep -q secret
    same "$(find "$STORE" -mindepth 1 -perm /027)" ""
    run ! as_other mv "$STORE/64001" "$STORE/moved"
}

@test "a job reaches neither its collector's descriptors nor the counters' socket" {
    run -0 --separate-stderr as_user srun --quiet --nperf sh -c '
        until pid=$(pgrep -U $(id -u) -x nperf-collect); do sleep 0.05; done
        ls /proc/$pid/fd "$0" 2>&1 | grep -c "Permission denied"' "$CLUSTER_DIR/run"
    same "$output" 2
}

@test "no option names a file, and names and variables stay text" {
    for key in store config collect_command counters_command; do
        run ! as_user srun --nperf="$key=$ROOTS_OWN" true
        [[ $output == *"bad option '$key="* ]]
    done
    name=$'../../roots-own/x\nuser 0 0'
    job=$(record --nperf="label=$name" --job-name="$name" \
        --export="ALL,SLURMD_NODENAME=../x,XDG_DATA_HOME=$ROOTS_OWN,NPERF_CONFIG=$ROOTS_OWN/x")
    [[ $(find "$STORE" -type f -uid 64001) == "$STORE/64001/$job/0.n1."+([0-9]).h5 ]]
    same "$(step_fact "$job" 0 job.label)" "../../roots-own/x user 0 0"
    is_empty "$ROOTS_OWN"
}

@test "root starts the collector with nothing of the job's environment" {
    job=$(HWLOC_XMLFILE=$ROOTS_OWN/x submit --nperf --wrap 'sleep 60')
    eventually as_admin pgrep -U 64001 -x nperf-collect
    run -0 as_admin sh -c 'tr "\0" "\n" </proc/$(pgrep -n -x nperf-collect)/environ'
    as_user scancel "$job"
    wait_for_job "$job"
    same "$output" PATH=/usr/bin:/bin
}

@test "a store that the job's environment names is opened with the user's rights" {
    sed -i /^store=/d "$CONFIG"
    is_refused "Permission denied" --export="ALL,XDG_DATA_HOME=$ROOTS_OWN"
    is_empty "$ROOTS_OWN"
}

@test "a folder or link that someone else has put in a user's place receives nothing" {
    as_other mkdir -m 777 "$STORE/64001" "$WORK/elsewhere"
    is_refused "$STORE/64001 belongs to user 64002"
    as_other rmdir "$STORE/64001"
    as_other ln -s "$WORK/elsewhere" "$STORE/64001"
    is_refused "$STORE/64001 is a link or a file"
    is_empty "$WORK/elsewhere"
}

@test "a user's own link in the store leads nowhere" {
    next=$(($(record) + 1))
    as_user ln -s "$ROOTS_OWN" "$STORE/64001/$next"
    is_refused "$STORE/64001/$next is a link or a file"
    is_empty "$ROOTS_OWN"
}

@test "a store that another user has made in an open folder receives nothing" {
    as_other mkdir -m 3777 "$WORK/planted"
    rmdir "$STORE"
    ln -s "$WORK/planted" "$STORE"
    is_refused "$WORK/planted belongs to user 64002"
    is_empty "$WORK/planted"
}

@test "root reports on a user's job with that user's rights" {
    job=$(record --job-name=secret)
    report=("$PREFIX/bin/nperf" report --machine icelake-8360y --format xml "$job")
    diff <("${report[@]}") "$(summarize --machine icelake-8360y "$job")"
    as_other mkdir -p "$STORE/64002/1001"
    as_other ln -s "$(records "$job")" "$STORE/64002/1001"
    as_other ln -s "$STORE/64001/$job" "$STORE/64002/1002"
    for id in 1001 1002; do
        run -1 "$PREFIX/bin/nperf" report $id
        [[ $output == *"Permission denied"* ]]
    done
}

@test "root does not follow a user's link to another's pruned summary" {
    job=$(record --job-name=secret)
    user_nperf prune --older-than 0d --delete
    "$PREFIX/bin/nperf" report "$job" | grep secret
    as_other mkdir -p "$STORE/64002/1003"
    as_other ln -s "$STORE/64001/$job/summary.json.gz" "$STORE/64002/1003"
    run -1 "$PREFIX/bin/nperf" report 1003
    [[ $output == *"Permission denied"* && $output != *secret* ]]
}
