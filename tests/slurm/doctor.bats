#!/usr/bin/env bats
# nperf doctor finds what is wrong with an installation, and the fixes that it prints work.

load ../helpers
load helpers

setup_file() {
    if would_skip need_root; then return; fi
    start_nperf_cluster
    cp "$CONFIG" "$CLUSTER_DIR/nperf.conf"
    export PLUGSTACK=$CLUSTER_DIR/plugstack.conf PLUGIN=$PREFIX/lib/slurm/nperf.so
}

teardown_file() {
    stop_nperf_cluster
}

setup() {
    need_root
    set_plugin_arguments
    install -m 644 "$CLUSTER_DIR/nperf.conf" "$CONFIG"
    rm -rf "$STORE"
    install -d -m 1777 "$STORE"
}

# doctor STATUS [COMMAND...]: runs it as root, or through the command. $said is its output in one
# line.
doctor() {
    local through=("${@:2}")
    run "-$1" "${through[@]:-as_admin}" "$PREFIX/bin/nperf" doctor
    said=$(tr -s ' \n' ' ' <<<"$output")
    echo "$output"
}

# apply_fix TEXT: runs the printed command that begins so.
apply_fix() {
    as_admin bash -ec "$(sed -n "s/^ *Fix: \($1.*\)/\1/p" <<<"$output")"
}

@test "a sound installation has no fault, for root, for a user and inside a job" {
    for through in as_admin as_user 'as_user srun'; do
        # shellcheck disable=SC2086
        doctor 0 $through
        [[ $said == "ok plugin $PLUGSTACK:1 turns nperf on for jobs with --nperf. ok release "* ]]
        [[ $said == *"ok config $CONFIG is sound."*"ok store In $STORE, users read only their"* ]]
    done
    same "$(ls -A "$STORE")" ''
    [ ! -e "$CLUSTER_DIR/run" ]
}

@test "the printed line turns the plugin on" {
    printf "# optional %s" "$PLUGIN" >"$PLUGSTACK"
    doctor 1
    [[ $said == "FAULT plugin nperf is not turned on"* ]]
    apply_fix printf
    doctor 0
    as_user srun --nperf true
}

@test "includes are followed, and required or a second line is a risk" {
    install -d "$CLUSTER_DIR/more"
    echo 'include more/*.conf' >"$PLUGSTACK"
    printf '\n\trequired  %s default=on # why not\n' "$PLUGIN" >"$CLUSTER_DIR/more/a.conf"
    plugstack_line >"$CLUSTER_DIR/more/b.conf"
    doctor 0
    [[ $said == "warning plugin $CLUSTER_DIR/more/a.conf:2 says \"required\""*"on for all jobs"* ]]
    [[ $said == *"warning plugin $CLUSTER_DIR/more/b.conf:1 names nperf once more"* ]]
}

@test "a line that Slurm or the plugin cannot use is a fault" {
    install -D "$PLUGIN" "$CLUSTER_DIR/copy/lib/slurm/nperf.so"
    while IFS='|' read -r line expected; do
        printf '%b\n' "$line" >"$PLUGSTACK"
        doctor 1 </dev/null
        [[ $said == "FAULT plugin "*"$expected"*"Fix: "* ]]
    done <<END
Optional $PLUGIN|must begin with "optional"
$PLUGIN|must begin with "optional"
optional $PLUGIN\r|carriage return
optional /nowhere/nperf.so|No such file
optional nperf.so|sbatch has no --nperf
optional $PLUGIN defualt=on|bad argument 'defualt=on'
optional $PLUGIN collect_command=/nowhere|Cannot run /nowhere
optional $CLUSTER_DIR/copy/lib/slurm/nperf.so|outside an installation
END
}

@test "a plugin of another release is a fault" {
    cp -a "$PREFIX" "$CLUSTER_DIR/old"
    old=$CLUSTER_DIR/old/lib/slurm/nperf.so
    echo "optional $old" >"$PLUGSTACK"
    cc -shared -x c - -o "$old" <<<'const char plugin_name[] = "nperf", plugin_type[] = "spank";
        const unsigned plugin_version = 21 << 16 | 8 << 8 | 5;'
    doctor 1
    [[ $said == *"sbatch has no --nperf"*"FAULT release The plugin is for Slurm 21.08, but "* ]]
    as_user srun true

    head -c 5000 "$PLUGIN" >"$old"
    doctor 1
    [[ $said == *"FAULT release $old cannot be read as a plugin"* ]]
}

@test "the plugin's configuration must be valid, root's alone and readable" {
    chmod 666 "$CONFIG"
    doctor 1
    [[ $said == *"FAULT config Root will not use $CONFIG"* ]]

    chmod 600 "$CONFIG"
    doctor 1
    apply_fix 'chmod a+r'
    doctor 0 as_user

    echo "optional $PLUGIN config=$CLUSTER_DIR/other.conf" >"$PLUGSTACK"
    doctor 1
    [[ $said == *"FAULT config Cannot read $CLUSTER_DIR/other.conf"* ]]

    printf '[nperf]\nruntime_dir=/tmp\n' | install -m 644 /dev/stdin "$CLUSTER_DIR/other.conf"
    doctor 0
    [[ $said == *"looks for them in another store"*"/tmp is not a folder of root's alone"* ]]
    [[ $said == *"warning store No store is configured"* ]]
}

@test "the printed commands mend the store" {
    rmdir "$STORE"
    doctor 1 as_user
    apply_fix 'install -d -m 1777'
    for mode in 755 777 2777; do
        chmod "$mode" "$STORE"
        doctor 1 as_user
        [[ $said == *"FAULT store $STORE has mode $mode"* ]]
        apply_fix chmod
    done
    as_admin chown user1:user2 "$STORE"
    doctor 0
    apply_fix chown
    doctor 0 as_user
    [[ $said == *"and the group user2 reads all"* ]]
}

@test "a folder in another user's place is a fault" {
    CLUSTER_USER=user2 as_user mkdir "$STORE/$(as_user id -u)"
    doctor 1 as_user
    [[ $said == *"FAULT store User $(as_user id -u) gets no records"* ]]
}

# mounted SHELL_TEXT COMMAND...: runs both in a mount namespace of their own.
mounted() {
    as_admin unshare --mount sh -ec "$1"'; exec "$@"' - "${@:2}"
}

@test "the store's file system must be writable, have room and look shared" {
    doctor 1 mounted "mount -t tmpfs -o ro tmpfs $STORE"
    [[ $said == *"that is read-only"* ]]
    doctor 1 mounted "mount -t tmpfs -o size=64k tmpfs $STORE"
    [[ $said == *"that is full"*"which other nodes may not see"* ]]

    echo "1 0 0:50 / $STORE rw - nfs4 server:/nperf rw" >"$WORK/mountinfo"
    doctor 0 mounted "mount --bind mountinfo /proc/\$\$/mountinfo"
    [[ $said == *"ok store"* && $said != *"warning store"* ]]
}
