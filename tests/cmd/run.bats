#!/usr/bin/env bats
# nperf run, and the life of the collector.

load ../helpers
load ../collector/helpers

setup() {
    isolate
}

@test "the command keeps its input, output and exit status" {
    run -7 --separate-stderr "${NPERF_RUN[@]}" -- sh -c 'cat; echo problem >&2; exit 7' <<<text
    [ "$output" = text ]
    # shellcheck disable=SC2154
    [[ $stderr == problem$'\n'*"nperf report"*run1* ]]
    [ "$(value fact step.exit)" = 7 ]
}

@test "it gets the descriptors and signal settings that it would get alone" {
    probe=(sh -c 'ls /proc/$$/fd; grep -E "^Sig(Blk|Ign)" /proc/$$/status')
    trap '' USR1
    "${probe[@]}" >alone
    "${NPERF_RUN[@]}" -- "${probe[@]}" >measured
    diff alone measured
}

@test "the record describes the job and the node" {
    cpu=$(first_cpu)
    LOADEDMODULES=gcc/13 taskset -c "$cpu" "${NPERF_RUN[@]}" --set 'label=first try' -- /bin/echo a
    [ "$(value fact job.name),$(value fact job.label)" = "echo,first try" ]
    [ "$(value fact step.cpus),$(value fact step.modules)" = "$cpu,gcc/13" ]
    [ "$(value fact node.kernel)" = "$(uname -r)" ]
    between "$(value fact node.cores)" 1 "$(nproc --all)"
    between "$(value fact step.start)" $(($(date +%s) - 60)) $(($(date +%s) + 1))
}

@test "a command that cannot run gives the shell's status" {
    run -127 "${NPERF_RUN[@]}" -- ./absent
    [[ $output == *"cannot run ./absent: No such file"* ]]
    touch plain
    run -126 "${NPERF_RUN[@]}" -- ./plain
}

@test "bad usage is refused before anything runs" {
    run -2 "$NPERF" run --set interval=soon -- touch ran
    [[ $output == *"bad option 'interval=soon'"* ]]
    run -2 "$NPERF" run
    [ ! -e ran ]
}

@test "a signal goes to the command, and the record is finished" {
    "${NPERF_RUN[@]}" -- sh -c 'touch started; exec sleep 30' 3>&- &
    soon test -e started
    kill -TERM $!
    wait $! || status=$?
    [ "$status,$(value fact step.exit),$(value fact step.complete)" = 143,143,1 ]
}

@test "Ctrl-C at a terminal reaches the command once" {
    # shellcheck disable=SC2016
    echo '$SIG{INT} = sub { $n++ }; open F, ">started"; sleep 20; select undef, undef, undef, 0.2;
        print "interrupts: $n"' >count.pl
    { soon test -e started && sleep 0.1 && printf '\003' && sleep 0.5; } |
        SHELL=/bin/bash script -qec "exec ${NPERF_RUN[*]@Q} -- perl count.pl" /dev/null >screen
    grep -q 'interrupts: 1' screen
    [ "$(value fact step.complete)" = 1 ]
}

@test "OpenMP threads are bound only where that is safe or asked for" {
    places() {
        env -u OMP_PLACES -u OMP_PROC_BIND -u OMP_NUM_THREADS "$1" "${NPERF_RUN[@]}" --set "$2" \
            -- printenv OMP_PLACES 2>/dev/null
    }
    [ "$(places A=1 bind=auto)" = "" ]
    [ "$(places A=1 bind=threads)" = cores ]
    [ "$(places OMP_NUM_THREADS=60000 bind=auto)" = "" ]
    [ "$(places OMP_PLACES=sockets bind=threads)" = sockets ]
    [ "$(nproc)" = 1 ] || [ "$(places "OMP_NUM_THREADS=$(nproc)" bind=auto)" = cores ]
}

@test "an unknown machine is measured once, and never inside a Slurm job" {
    SLURM_JOB_ID=7 run -0 "$NPERF" run -- true
    [[ $output != *measuring* && ! -e data/nperf/machines ]]
    run -0 env -u SLURM_JOB_ID "$NPERF" run -- true
    [[ $output == *measuring* ]] || skip "a shipped node type describes this machine"
    ls data/nperf/machines/*.xml
    run -0 env -u SLURM_JOB_ID "$NPERF" run -- true
    [[ $output != *measuring* ]]
}

@test "the command runs without a store, and without a collector" {
    touch file
    run -5 "${NPERF_RUN[@]}" --store file/store -- sh -c 'exit 5'
    [[ $output == *"record is missing"*file/store* ]]
    for collector in /bin/false /absent; do
        printf '[nperf]\ncollect_command=%s\n' $collector >nperf.conf
        run -5 "${NPERF_RUN[@]}" --config nperf.conf -- sh -c 'exit 5'
        [[ $output == *"record is missing"* ]]
    done
}

@test "root runs no collector that others could replace" {
    [ "$(id -u)" = 0 ] || skip "this needs root"
    printf '#!/bin/sh\ntouch %s/ran\n' "$PWD" | install -m 777 /dev/stdin open
    printf '[nperf]\ncollect_command=%s/open\n' "$PWD" >nperf.conf
    run -5 "${NPERF_RUN[@]}" --config nperf.conf -- sh -c 'exit 5'
    [[ $output == *"/open can be changed by others than root"* && ! -e ran ]]
}

@test "sampling goes on while the store is away" {
    "${NPERF_RUN[@]}" -- sh -c "mv data kept; touch data; '$LOAD' spin 0.5; rm data; mv kept data"
    between "$(value total cpu_busy)" 0.48 0.6
}

@test "the record is saved as incomplete when the launcher is killed" {
    mkfifo gate
    "${NPERF_RUN[@]}" -- cat gate 3>&- &
    soon record
    kill -KILL $!
    has_ended() { [ -z "$(collector_pid)" ]; }
    soon has_ended
    : >gate
    [ "$(value fact step.complete)" != 1 ]
}

# killed_at SECONDS: uses the folder SECONDS, and leaves the time of the kill in it.
killed_at() {
    export XDG_DATA_HOME=$PWD/$1
    "${NPERF_RUN[@]}" --set interval=0.05 -- sleep 60 2>/dev/null &
    soon record
    sleep "$1"
    kill -KILL "$(collector_pid)"
    date +%s.%N >"$1/killed"
    kill -TERM $!
    wait $! || [ $? = 143 ]
}

@test "a record whose collector is killed opens and lacks at most 5 s" {
    mapfile -t moments < <(awk 'BEGIN { srand(6); for (i = 0; i < 7; i++) print i + rand() / 2 }')
    runs=()
    for moment in "${moments[@]}"; do
        killed_at "$moment" 3>&- &
        runs+=($!)
    done
    for pid in "${runs[@]}"; do wait "$pid"; done
    for moment in "${moments[@]}"; do
        XDG_DATA_HOME=$PWD/$moment
        h5dump "$(record)" >/dev/null
        [ "$(value fact step.complete)" != 1 ]
        between "$(bc <<<"$(cat "$moment/killed") - $(value fact step.start) - $(value duration)")" 0 5
    done
}
