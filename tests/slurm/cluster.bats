#!/usr/bin/env bats
# nperf cluster and nperf prune on a real cluster with slurmdbd, MariaDB and two users.
load ../helpers
load helpers

# The database has no port; slurmdbd has one in the cluster's own network.
start_accounting() {
    local database=(--no-defaults --user="$(id -un)" --datadir="$CLUSTER_DIR/database"
        --socket="$CLUSTER_DIR/database.socket" --skip-networking --skip-grant-tables
        --innodb-log-file-size=8M --innodb-flush-log-at-trx-commit=0)
    mkdir "$CLUSTER_DIR/database"
    mariadbd "${database[@]}" >"$CLUSTER_DIR/log/mariadb.out" 2>&1 &
    timeout 30 bash -c "until [ -S '$CLUSTER_DIR/database.socket' ]; do sleep 0.05; done"
    install -m 600 /dev/stdin "$CLUSTER_DIR/slurmdbd.conf" <<END
AuthInfo=socket=$CLUSTER_DIR/munge.socket
DbdHost=localhost
SlurmUser=$(id -un)
PidFile=$CLUSTER_DIR/state/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=localhost
END
    MYSQL_UNIX_PORT=$CLUSTER_DIR/database.socket "$CLUSTER_DIR/slurm/sbin/slurmdbd" -D \
        >"$CLUSTER_DIR/log/slurmdbd.out" 2>&1 &
    timeout 30 bash -c 'until ss -Hltn "sport = 6819" | grep -q .; do sleep 0.05; done'
}

accounts_are_settled() {
    [ -z "$(as_admin squeue --noheader)" ] &&
        [ "$(as_admin sacct -aXDn -S now-1hour --format=State | grep -cE 'COMPLETED|REQUEUED')" = 9 ]
}

has_record() {
    [ -n "$(records "$1")" ]
}

run_jobs() {
    local requeued
    requeued=$(submit --nperf --wrap "[ -n \"\$SLURM_RESTART_COUNT\" ] && sleep 2 || sleep 60")
    submit --nperf --array=0-2 --wrap "sleep 2"
    submit --nperf -n 1 : --nperf -n 2 --wrap "srun --het-group=0,1 sleep 2"
    CLUSTER_USER=user2 submit --nperf -N 2 --account=chemistry --wrap "srun sleep 3"
    submit --job-name=unmeasured -n 2 --wrap "sleep 2"
    eventually has_record "$requeued"
    sleep 2
    requeue "$requeued"
    eventually accounts_are_settled
}

setup_file() {
    if would_skip need_root; then return; fi
    install_nperf
    CLUSTER_NODES=2 CLUSTER_NODE_SIZE="Sockets=1 CoresPerSocket=8" CLUSTER_TASK=task/none \
        CLUSTER_PREPARE="$(declare -f start_accounting); start_accounting" \
        CLUSTER_CONF="AccountingStorageType=accounting_storage/slurmdbd
AccountingStoragePass=$CLUSTER_DIR/munge.socket
AuthInfo=socket=$CLUSTER_DIR/munge.socket,cred_expire=5" start_nperf_cluster
    run_jobs
}

teardown_file() {
    stop_nperf_cluster
}

setup() {
    need_root
}

# ask RUNNER EXPRESSION [ARGUMENT...]: each test and user has an index of their own.
ask() {
    local cache=$WORK/cache.$BATS_TEST_NUMBER.$1.${CLUSTER_USER:-}
    "$1" env XDG_CACHE_HOME="$cache" "$PREFIX/bin/nperf" cluster --format xml "${@:3}" \
        >"$BATS_TEST_TMPDIR/report.xml" && xpath "$BATS_TEST_TMPDIR/report.xml" "$2"
}

# charged AWK_CONDITION: the number of runs in sacct, and their core-seconds.
charged() {
    as_admin sacct -aXDnP -S now-1hour --format=JobName,User,CPUTimeRAW,State |
        awk -F'|' "$1 { runs++; seconds += \$3 } END { print runs, seconds }"
}

totals_of() {
    echo "concat($1/@jobs, ' ', round($1/@core_hours * 3600))"
}

# shellcheck disable=SC2016
@test "totals equal sacct's with an array, a requeue, a heterogeneous job and shared nodes" {
    [ "$(ask as_admin "$(totals_of /cluster)")" = "$(charged '$1 != "unmeasured"')" ]
    [ "$(ask as_admin "$(totals_of //coverage)")" = "$(charged 1)" ]
    [ "$(ask as_admin "$(totals_of "//user[@name='user2']")")" = "$(charged '$2 == "user2"')" ]
    # Slurm 26.11 calls the first attempt of the requeued job COMPLETED.
    state=$(as_admin sacct -aXDnP -S now-1hour --jobs=1 --format=State | head -n 1)
    [ "$(ask as_admin "$(totals_of "//state[@name='$state']")")" = \
        "$(charged "\$1 != \"unmeasured\" && \$4 == \"$state\"")" ]

    as_admin sacct -aDP -S now-1hour --format=JobID,JobName,User,Start,Elapsed,NCPUS >"$WORK/saved"
    [ "$(ask as_admin "$(totals_of /cluster)" --sacct saved)" = "$(charged '$1 != "unmeasured"')" ]
    [ "$(ask as_admin /cluster/@jobs --sacct none)" = 8 ]
}

# shellcheck disable=SC2016
@test "a user sees their own jobs, and a reader all for as long as they may" {
    export CLUSTER_USER=user2
    [ "$(ask as_user "$(totals_of /cluster)")" = "$(charged '$2 == "user2"')" ]
    [ "$(ask as_user //coverage/@share)" = 1 ]
    run -1 grep -r user1 "$BATS_TEST_TMPDIR/report.xml" "$WORK"/cache.*.as_user.user2

    cp -a "$STORE" "$WORK/readable"
    chgrp -R 64002 "$WORK/readable"
    chmod -R g+rX "$WORK/readable"
    chmod 3777 "$WORK/readable"
    [ "$(ask as_user /cluster/@jobs --store readable)" = 8 ]
    chmod g-rx "$WORK/readable/64001"
    [ "$(ask as_user /cluster/@jobs --store readable --cached)" = 1 ]
}

@test "a job belongs to the owner of its folder, who alone lends the rights to read it" {
    local claimed=$WORK/claimed
    install -d -m 1777 "$claimed"
    share "$BUILD/tests/make-job"
    as_user "$PREFIX/tests/make-job" --store "$claimed" --user user2 --tasks 1
    "$BUILD/tests/make-job" --store "$claimed" --user archived --tasks 1 --id 2
    as_user mkdir "$claimed/64001/3"
    as_user ln -s "$claimed"/0/2/*.h5 "$claimed/64001/3"
    ask as_admin / --store "$claimed" --sacct none >/dev/null
    [ "$(xpath "$BATS_TEST_TMPDIR/report.xml" /cluster/@jobs)" = 2 ]
    [ "$(xpath "$BATS_TEST_TMPDIR/report.xml" "//job[@id=1]/@user")" = user1 ]
    [ "$(xpath "$BATS_TEST_TMPDIR/report.xml" "//job[@id=2]/@user")" = archived ]
    grep -q "Permission denied" "$BATS_TEST_TMPDIR/report.xml"
}

@test "root prunes as each owner" {
    cp -a "$STORE" "$WORK/pruned"
    before=$(ask as_admin "$(totals_of /cluster)" --store pruned)
    CLUSTER_USER=user2 user_nperf prune --store pruned --older-than 0 --delete
    [ -z "$(find "$WORK/pruned/64002" -name '*.h5')" ]
    [ -n "$(find "$WORK/pruned/64001" -name '*.h5')" ]
    as_admin "$PREFIX/bin/nperf" prune --store pruned --older-than 0 --delete
    [ -z "$(find "$WORK/pruned/64001" -name '*.h5' -o ! -uid 64001)" ]
    [ "$(ask as_admin "$(totals_of /cluster)" --store pruned)" = "$before" ]
}

@test "a job array gives the index of a local run" {
    cp -a "$STORE" "$WORK/copy"
    echo junk >"$(echo "$WORK"/copy/64002/*)/junk.h5"
    ask as_admin / --store copy --sacct none --array 3 >/dev/null
    mv "$BATS_TEST_TMPDIR/report.xml" "$BATS_TEST_TMPDIR/spread.xml"
    [ "$(as_admin squeue --noheader --array --states=all --name=nperf-cluster | wc -l)" = 3 ]
    rm -r "$WORK/cache.$BATS_TEST_NUMBER".*
    run -1 as_admin env SBATCH_PARTITION=none XDG_CACHE_HOME="$WORK/other" \
        "$PREFIX/bin/nperf" cluster --array 2
    [[ $output == *"Slurm did not take the job array"* ]]
    ask as_admin / --store copy --sacct none >/dev/null
    cmp "$BATS_TEST_TMPDIR/report.xml" "$BATS_TEST_TMPDIR/spread.xml"
}
