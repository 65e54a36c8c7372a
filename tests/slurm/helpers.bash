# For tests and benchmarks on a private Slurm cluster with nperf installed. A bats file says:
#
#   load ../helpers
#   load helpers
#   setup_file() { CLUSTER_NODES=2 start_nperf_cluster; }
#   teardown_file() { stop_nperf_cluster; }
#
# A plain script sets ROOT and BUILD and sources this file. cluster.sh describes the CLUSTER_
# variables.
# shellcheck shell=bash

CLUSTER=$ROOT/tests/slurm/cluster.sh

# Installs nperf where every user can read it, and exports:
#   PREFIX  the installation      CONFIG  its nperf.conf; append to it at will
#   STORE   the shared store      WORK    the users' working folder
# A test that needs these paths for the cluster's settings calls it before start_nperf_cluster.
install_nperf() {
    CLUSTER_DIR=$(mktemp -d /tmp/nperf.XXXXXX)
    PREFIX=$CLUSTER_DIR/nperf
    export CLUSTER_DIR PREFIX CONFIG=$PREFIX/etc/nperf/nperf.conf
    export STORE=$CLUSTER_DIR/store WORK=$CLUSTER_DIR/work
    chmod 755 "$CLUSTER_DIR"
    # "-o all" takes the build as it is, whatever flags it was made with.
    MAKEFLAGS='' make -s -C "$ROOT" -o all install BUILD="$BUILD" prefix="$PREFIX" DESTDIR= || return
    install -d "$PREFIX/etc/nperf" "$PREFIX/tests"
    install -d -m 1777 "$STORE" "$WORK"
    printf '[nperf]\nstore=%s\nruntime_dir=%s\n' "$STORE" "$CLUSTER_DIR/run" |
        install -m 644 /dev/stdin "$CONFIG"
}

# share FILE...: copies programs or data to $PREFIX/tests, since jobs may be unable to read the
# checkout.
share() {
    install -m 755 "$@" "$PREFIX/tests"
}

plugstack_line() {
    echo "optional $PREFIX/lib/slurm/nperf.so config=$CONFIG $*"
}

# set_plugin_arguments [PLUGIN_ARGUMENT...]: every command and step reads the file anew.
set_plugin_arguments() {
    plugstack_line "$@" >"$CLUSTER_DIR/plugstack.conf"
}

# start_nperf_cluster [PLUGIN_ARGUMENT...]
start_nperf_cluster() {
    [ -n "${CLUSTER_DIR:-}" ] || install_nperf || return
    CLUSTER_PLUGSTACK=$(plugstack_line "$@") "$CLUSTER" start
}

stop_nperf_cluster() {
    [ -n "${CLUSTER_DIR:-}" ] || return 0
    "$CLUSTER" stop
    rm -rf "$CLUSTER_DIR"
    unset CLUSTER_DIR
}

need_root() {
    [ "$(id -u)" = 0 ] || skip "this needs a cluster that root has started"
}

# would_skip COMMAND...: bats 1.8 takes a skip in setup_file for a failure. So setup_file returns if
# this is true, and setup runs the command.
would_skip() {
    # shellcheck disable=SC2317
    ! (skip() { exit 1; } && "$@")
}

# as_user COMMAND..., as_admin COMMAND...: inside the cluster, in $WORK, for at most 90 s.
as_user() {
    "$CLUSTER" user timeout -k 2 90 "$@"
}

as_admin() {
    "$CLUSTER" run timeout -k 2 90 "$@"
}

user_nperf() {
    as_user "$PREFIX/bin/nperf" "$@"
}

# eventually COMMAND...: tries for up to 60 s.
eventually() {
    local end=$((SECONDS + 60))
    until "$@"; do
        [ $SECONDS -lt $end ] || { echo "never true: $*" >&2 && return 1; }
        sleep 0.1
    done
}

# submit SBATCH_ARGUMENT...: prints the job's id. The script may come on standard input. The job
# writes to $WORK/ID.out and $WORK/ID.err.
submit() {
    as_user sbatch --parsable --output=%j.out --error=%j.err "$@"
}

has_left_queue() {
    [ -z "$(as_admin squeue --noheader --jobs="$1" 2>/dev/null)" ]
}

wait_for_job() {
    eventually has_left_queue "$1"
}

# run_job SBATCH_ARGUMENT...: submits, waits and prints the id.
run_job() {
    local job
    job=$(submit "$@") && wait_for_job "$job" && echo "$job"
}

# job_field ID NAME: from scontrol, such as JobState or ExitCode.
job_field() {
    as_admin scontrol show job "$1" | grep -oP "(^| )$2=\K\S*"
}

is_pending() {
    [ "$(job_field "$1" JobState)" = PENDING ]
}

# requeue ID: and lets it start again soon.
requeue() {
    as_admin scontrol requeue "$1" && eventually is_pending "$1" || return
    # Slurm refuses a launch in the very second in which it has revoked the job's credential.
    sleep 2
    as_admin scontrol update job="$1" StartTime=now
}

nodes_are_up() {
    local reasons
    reasons=$(as_admin sinfo --noheader --list-reasons) && [ -z "$reasons" ]
}

# records ID: the paths of a job's records, a line each.
records() {
    find "$STORE" -name '*.h5' \( -path "*/$1/*" -o -path "*/$1@*" \) | sort
}

# summarize JOB [ARGUMENT...]: writes the user's XML summary to a file and prints its path.
summarize() {
    local file
    file=$(mktemp "$CLUSTER_DIR/summary.XXXXXX")
    user_nperf report --format xml "$@" >"$file" && echo "$file"
}

# fact RECORD NAME
fact() {
    local facts=$CLUSTER_DIR/facts.$BASHPID
    h5dump -d facts -b -o "$facts" "$1" >/dev/null &&
        tr -d '\0' <"$facts" | jq -r --arg name "$2" '.[$name] // empty'
}

# step_fact ID STEP NAME: from the step's record on each node, a line each.
step_fact() {
    local record
    for record in $(records "$1" | grep "/$2\.[^/]*\$"); do
        fact "$record" "$3"
    done
}

# same ACTUAL EXPECTED
same() {
    [ "$1" = "$2" ] || { printf 'expected: %s\n     got: %s\n' "$2" "$1" >&2 && return 1; }
}

# ended_as ID STATE EXIT_CODE OUTPUT: the job's result is its own, and it has harmed no node.
ended_as() {
    same "$(job_field "$1" JobState) $(job_field "$1" ExitCode)" "$2 $3" &&
        same "$(<"$WORK/${1%+*}.out")" "$4" && nodes_are_up && eventually no_collector_runs
}

no_collector_runs() {
    ! as_admin pgrep --runstates D,R,S,T -x nperf-collect >/dev/null
}
