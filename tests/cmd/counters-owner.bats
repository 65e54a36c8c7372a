#!/usr/bin/env bats
# How nperf-counters lives, dies and gives way, over the simulated PMU.

load ../helpers
load ../pmu/helpers

setup() {
    isolate
    need_simulator
    standard_rules icelake | simulate icelake 2 2
}

teardown() {
    end_steps
    stop_owner
}

watchdog() {
    cat machine/root/proc/sys/kernel/nmi_watchdog
}

# Starts job 1 on socket 0, and returns when it has some rows. It lasts until end_job.
begin_job() {
    begin_step 1.0 0-1 0-1
    ./slices 0 4
}

end_job() {
    end_step 1.0
}

need_cpu_0() {
    taskset -c 0 true || skip "this needs CPU 0"
}

# The job's rows are right before and after a gap, which has the given reason.
check_gap() {
    ./slices 0 5
    end_job
    looks_like 1.0 flop_rate 84e9 '-*v[-v]*-[-v]*v-*'
    looks_like 1.0 memory_bandwidth 96e9 '[-v]*'
    [ "$(fact 1.0 missing.flop_rate)" = "$1" ]
}

has_no_worker() {
    [ "$(owner_processes | wc -l)" = 1 ]
}

users_perfctr() {
    # On one socket of two, 5.5 crashes as it ends, after it has printed its results.
    "${URGENTLY[@]}" taskset -c 0 ./simulated stdbuf -oL "$PERFCTR" -M 0 -c 0-1 -g FLOPS_DP -O \
        -S 500ms "$@" >user.csv || true
    within "$(perfctr_sum user.csv 'DP [MFLOP/s]')" 65e9 0.03
}

@test "the owner goes soon after the last step, and leaves the node as it found it" {
    begin_job
    [ "$(watchdog)" = 0 ]
    end_job
    soon owner_is_gone
    [ -z "$(pmu programmed)" ]
    [ "$(watchdog)" = 1 ]
    [ ! -e run/counters.socket ]
}

@test "counters=off leaves the PMU alone" {
    OPTIONS=counters=off step 1.0 0-1 0-1 sleep 0.3
    lacks 1.0 turned-off flop_rate
    [ ! -e run ]
    [ "$(pmu accesses)" = 0 ]
}

@test "the user's likwid-perfctr wins without -f" {
    need_cpu_0
    begin_job
    users_perfctr
    check_gap in-use
}

@test "the user's likwid-perfctr wins with -f, and the job beside it is still measured" {
    need_cpu_0
    begin_job
    begin_step 2.0 2-3 2-3
    users_perfctr -f
    ./slices 2 2
    end_step 2.0
    check_gap in-use
    has 2.0 0.01 flop_rate=84e9 memory_bandwidth=96e9
    [ -z "$(fact 2.0 missing.flop_rate)" ]
}

@test "a program that takes a counter through the kernel keeps it" {
    need_cpu_0
    "$BUILD/tests/pmu-tool" machine borrow 0 0 >/dev/null || skip "perf events are forbidden here"
    begin_job
    within "$(taskset -c 0 "$BUILD/tests/pmu-tool" machine borrow 0 1)" 600e6 0.03
    check_gap in-use
}

@test "nothing is counted while likwid.lock is somebody else's" {
    begin_job
    give_lock_away
    soon eval '! is_counting'
    sleep 0.4
    rm machine/root/var/run/likwid.lock
    check_gap in-use
}

@test "a killed worker is restarted, but not for ever" {
    begin_job
    kill -9 "$(owner_processes | tail -n 1)"
    ./slices 0 4
    for _ in 1 2 3 4 5; do
        ./slices 0 1
        kill -9 "$(owner_processes | sed 1d)"
    done
    soon has_no_worker
    # Several turns, in each of which it could start one.
    sleep 0.5
    has_no_worker
    end_job
    looks_like 1.0 flop_rate 84e9 '-*v[-v]*v[-v]*-'
    [ "$(fact 1.0 missing.flop_rate)" = failed ]
}

# Stopped, the workers cannot clear the counters between the owner's death and their own.
# shellcheck disable=SC2046
freeze_while_counting() {
    kill -STOP $(owner_processes)
    sleep 0.05
    is_counting || { kill -CONT $(owner_processes) && false; }
}

@test "after kill -9 of the owner the gap is marked, and the next step is measured" {
    begin_job
    soon freeze_while_counting
    # shellcheck disable=SC2046
    kill -9 $(owner_processes | tac)
    sleep 0.4
    end_job
    looks_like 1.0 flop_rate 84e9 '-*v[-v]*--'
    [ "$(fact 1.0 missing.flop_rate)" = failed ]
    is_counting
    step 2.0 0-1 0-1 ./slices 0 6
    has 2.0 0.01 flop_rate=84e9 memory_bandwidth=96e9
    stop_owner
    [ -z "$(pmu programmed)" ]
    [ "$(watchdog)" = 1 ]
}

@test "workers that lose their owner clear the counters" {
    begin_job
    kill -9 "$(owner_processes | head -n 1)"
    soon eval '! is_counting'
    end_job
}

@test "another user cannot subscribe, even at a socket that is open to all" {
    [ "$(id -u)" = 0 ] || skip "this needs two users"
    begin_job
    chmod 755 run && chmod 777 run/counters.socket
    run -0 env -C run setpriv --reuid=1 --regid=1 --clear-groups /usr/bin/python3 -I -c '
import socket
with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as owner:
    owner.settimeout(0.9)
    owner.connect("counters.socket")
    print(owner.recv(100))'
    end_job
    [ "$output" = "b''" ]
}

@test "root does not run an owner that others could replace" {
    [ "$(id -u)" = 0 ] || skip "this needs root"
    chmod 777 counters
    step 1.0 0-1 0-1 sleep 0.2
    lacks 1.0 failed flop_rate
    [ "$(pmu accesses)" = 0 ]
}

@test "--probe says what would count, and touches no register" {
    run -0 ./counters --probe
    [ "$output" = "icelake no-pmu" ]
    [ "$(pmu accesses)" = 0 ]
}
