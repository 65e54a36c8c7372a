#!/usr/bin/env bats
# What the operating-system source records of known work.

load ../helpers
load ../collector/helpers

setup() {
    isolate
}

measure() {
    "${NPERF_RUN[@]}" --set interval=0.1 -- "$@"
}

@test "CPU time is the same for the step, its task and its CPUs, up to the exit" {
    "${NPERF_RUN[@]}" -- "$LOAD" spin 0.7
    within "$(value total cpu_busy)" 0.7 0.04
    within "$(value total cpu_busy task)" 0.7 0.04
    within "$(value total cpu_busy cpu)" 0.7 0.06
    [ "$(value fact step.application)" = os-load ]
}

@test "short-lived children count once, on the CPU they were bound to" {
    cpu=$(first_cpu)
    measure taskset -c "$cpu" bash -c "'$LOAD' spin 0.3; '$LOAD' brief 0.4; '$LOAD' spin 0.2; times >spent"
    spent=$(tr 'ms' '  ' <spent | awk '{ sum += $2 + $4 } END { print sum }')
    within "$(value total cpu_busy)" "$spent" 0.06
    within "$(value total cpu_busy cpu "$cpu")" "$spent" 0.1
}

@test "a child that outlives its parent by a moment counts once" {
    echo "'$LOAD' spin 0.4 rest 0.25 & sleep 0.6" >parent.sh
    "${NPERF_RUN[@]}" -- sh -c 'sh parent.sh | cat; sleep 0.3'
    within "$(value total cpu_busy)" 0.42 0.12
}

@test "a daemon counts while it runs" {
    measure sh -c "'$LOAD' daemon 0.5 | cat"
    within "$(value total cpu_busy)" 0.5 0.08
    between "$(value max cpu_busy)" 0.1 1.6
    [ "$(value fact step.application)" = os-load ]
}

@test "threads that share a CPU wait for it, and a sleeping pool is not active" {
    cpu=$(first_cpu)
    measure taskset -c "$cpu" "$LOAD" pool 300 rest 0.2 team 3 spin 0.3 rest 0.2
    within "$(value max threads)" 303 0
    within "$(value max active_threads)" 3 0
    between "$(value total runqueue_wait)" 1.2 30
    [ "$(value fact bind.seen)" = "$cpu" ]
}

@test "few descriptors are enough for many busy threads" {
    ulimit -n 48
    measure "$LOAD" team 60 spin 0.015 rest 0.1
    between "$(value total cpu_busy)" 0.88 1.05
    between "$(value max active_threads)" 40 60
    [ "$(value fact step.complete)" = 1 ]
}

@test "memory that processes share counts once" {
    measure "$LOAD" hold 40 share 40 fork 4 rest 0.5
    within "$(value max memory_used)" 80e6 0.12
}

@test "a large process that spawns others counts once" {
    measure "$LOAD" hold 80 spawn 0.8
    within "$(value max memory_used)" 80e6 0.08
}

@test "a peak between two samples is caught" {
    "${NPERF_RUN[@]}" --set interval=1 -- "$LOAD" peak 60 rest 1.2
    within "$(value max memory_used)" 60e6 0.08
}

@test "so is a peak just before the exit" {
    "${NPERF_RUN[@]}" --set interval=4 -- "$LOAD" hold 60
    within "$(value max memory_used)" 60e6 0.08
}

@test "bytes written to a file count, and are not memory" {
    [ "$(stat -f -c %T .)" != tmpfs ] || skip "the test's folder is in memory"
    measure sh -c 'dd if=/dev/zero of=zeros bs=1M count=30 conv=fsync status=none; true'
    within "$(value total io_write)" $((30 << 20)) 0.05
    between "$(value max memory_used)" 0 8e6
}

@test "a writer that waits for the disk shows I/O wait" {
    [ "$(stat -f -c %T .)" != tmpfs ] || skip "the test's folder is in memory"
    run -124 measure timeout 1 dd if=/dev/zero of=zeros bs=4k oflag=dsync
    asleep=$(bc <<<"$(value duration) - $(value total cpu_busy) - $(value total runqueue_wait)")
    between "$asleep" 0.4 2 || skip "this disk keeps nobody waiting"
    within "$(value total io_wait)" "$asleep" 0.6
}

@test "pipes and devices are no I/O" {
    measure sh -c 'timeout 0.4 cat /dev/zero | cat >/dev/null'
    between "$(value total io_write)" 0 1e6
    between "$(value total io_read)" 0 5e6
}

@test "a stopped command is suspended, and a sleeping one is not" {
    measure "$LOAD" rest 0.4 stop 1 rest 0.2
    within "$(value total suspended)" 1 0.2
    between "$(value total io_wait)" 0 0.25
}
