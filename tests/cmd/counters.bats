#!/usr/bin/env bats
# The figures that come from the real liblikwid over the simulated PMU.

load ../helpers
load ../pmu/helpers

# Slices in which each group has two turns, and one more for the last row.
TWO_ROUNDS=17

setup() {
    isolate
    need_simulator
}

teardown() {
    end_steps
    stop_owner
}

# Runs likwid-perfctr with each group at once, on copies of the machine. Output goes to GROUP.csv.
# perfctr CPUS GROUP...
perfctr() {
    local group runs=()
    ulimit -S -n "$(ulimit -H -n)"
    for group in "${@:2}"; do
        rm -rf "$group" && cp -a machine "$group"
        "${URGENTLY[@]}" ./simulated env PMU_MACHINE="$PWD/$group" "$PERFCTR" -M 0 -c "$1" \
            -g "$group" -O -S 1s >"$group.csv" &
        runs+=($!)
        sleep 0.1
    done
    wait "${runs[@]}"
}

# check_standard_rates ARCHITECTURE CPUS
check_standard_rates() {
    local n=$2 all=0-$(($2 - 1))
    standard_rules "$1" | simulate "$1" 2 $((n / 2))
    step 1.0 "$all" "$all" ./slices 0 $TWO_ROUNDS
    has 1.0 0.01 flop_rate="$n * 42e9" instructions="$n * 6e9" cycles="$n * 3e9" unhalted="$n" \
        memory_bandwidth=192e9 memory_bandwidth.socket1=96e9 power_package.socket0=200
    has 1.0 0.05 flop_rate.cpu3=42e9 l2_bandwidth="$n * 16e9" l3_bandwidth="$n * 8e9" \
        miss_bandwidth="$n * 3.2e9" branches="$n * 600e6" branch_misses="$n * 6e6" \
        loads="$n * 2e9" divide_cycles="$n * 30e6" local_accesses="$n * 9e6" remote_accesses="$n * 1e6"
    stop_owner
}

check_icelake() {
    local n=$1
    check_standard_rates icelake "$n"
    has 1.0 0.01 flop_rate_scalar="$n * 2e9" memory_read=128e9 memory_write=64e9 power_dram.socket1=30
    has 1.0 0.05 flop_rate_sp="$n * 9.5e9" flop_rate_128="$n * 2.8e9" flop_rate_256="$n * 8.4e9" \
        flop_rate_512="$n * 28.8e9" topdown_retiring=0.4 topdown_frontend=0.2 topdown_backend=0.4
    patiently icelake_agrees_with_perfctr "0-$((n - 1))"
}

# likwid-perfctr's own figures are off if it is put aside while it starts or stops the counters.
patiently() {
    "$@" || "$@" || "$@"
}

icelake_agrees_with_perfctr() {
    perfctr "$1" FLOPS_DP FLOPS_SP MEM
    has 1.0 0.01 memory_bandwidth="$(perfctr_sum MEM.csv 'Memory bandwidth [MBytes/s]')" \
        flop_rate="($(perfctr_sum FLOPS_DP.csv 'DP [MFLOP/s]') + $(perfctr_sum FLOPS_SP.csv 'SP [MFLOP/s]'))"
}

# Its group for memory counts two channels of eight.
zen2_agrees_with_perfctr() {
    perfctr "$1" FLOPS_DP
    has 1.0 0.01 flop_rate="$(perfctr_sum FLOPS_DP.csv 'DP [MFLOP/s]')"
}

zen3_agrees_with_perfctr() {
    perfctr "$1" FLOPS_DP MEM1 MEM2
    has 1.0 0.01 flop_rate="$(perfctr_sum FLOPS_DP.csv 'DP [MFLOP/s]')" \
        memory_bandwidth="($(perfctr_sum MEM1.csv 'Memory bandwidth (channels 0-3) [MBytes/s]') + \
        $(perfctr_sum MEM2.csv 'Memory bandwidth (channels 4-7) [MBytes/s]'))"
}

# check_zen ARCHITECTURE CPUS
check_zen() {
    check_standard_rates "$1" "$2"
    lacks 1.0 unsupported flop_rate_sp flop_rate_scalar flop_rate_256 memory_read power_dram
    patiently "$1_agrees_with_perfctr" "0-$(($2 - 1))"
}

@test "Ice Lake, 4 CPUs: rates are the script's and likwid-perfctr's" {
    check_icelake 4
}

@test "Ice Lake, 128 CPUs: rates are the script's and likwid-perfctr's" {
    check_icelake 128
}

@test "Zen 2, 4 CPUs: rates are the script's and likwid-perfctr's" {
    check_zen zen2 4
}

@test "Zen 2, 128 CPUs: rates are the script's and likwid-perfctr's" {
    check_zen zen2 128
}

@test "Zen 3, 4 CPUs: rates are the script's and likwid-perfctr's" {
    check_zen zen3 4
}

@test "Zen 3, 128 CPUs: rates are the script's and likwid-perfctr's" {
    check_zen zen3 128
}

@test "a hard limit of 1024 descriptors is enough for 128 CPUs" {
    standard_rules icelake | simulate icelake 2 64
    local unprivileged=
    [ "$(id -u)" != 0 ] || unprivileged='setpriv --bounding-set=-sys_resource'
    wrap counters "ulimit -n 1024; exec $unprivileged '$PWD/simulated' '$BUILD/libexec/nperf/nperf-counters'"
    step 1.0 0-127 0-127 ./slices 127 6
    has 1.0 0.02 flop_rate="128 * 42e9" memory_bandwidth=192e9
}

@test "two jobs on one socket get their own cores' figures and nothing of the socket's" {
    { standard_rules icelake && echo 'core 01c7 10e9 2 2'; } | simulate icelake 2 4
    step 1.0 0-1 0-1 ./slices 2 4 &
    ./slices 0 3
    step 2.0 2-2 2-2 ./slices 2 8
    wait $!
    has 1.0 0.01 flop_rate=84e9 miss_bandwidth=6.4e9
    has 2.0 0.01 flop_rate=52e9 miss_bandwidth=3.2e9
    lacks 1.0 shared memory_bandwidth memory_read power_package
    lacks 2.0 shared memory_bandwidth
    [ "$(grep -ho '^[a-z_]*\.\(cpu\|socket\|numa\)[0-9]*' 1.0 2.0 | xargs)" = \
        'flop_rate.cpu0 flop_rate.cpu1 flop_rate.cpu2' ]
    [ "$(pmu written | xargs)" = '0 1 2' ]
}

@test "a NUMA domain has its own channels, and a part of the total is no total" {
    { standard_rules icelake && echo 'imc 0f04 62.5e6 4 7'; } | simulate icelake 2 4 2
    step 1.0 2-3 2-3 ./slices 2 7 &
    step 2.0 0-1,4 0-1,4 ./slices 4 7
    wait $!
    has 1.0 0.01 memory_bandwidth=64e9 memory_bandwidth.numa1=64e9
    lacks 1.0 shared power_package
    has 2.0 0.01 memory_bandwidth.numa0=48e9
    lacks 2.0 shared memory_bandwidth
    grep -q '^memory_bandwidth nan' 2.0
}

@test "steps side by side leave the socket's traffic to the batch step around them" {
    standard_rules icelake | simulate icelake 1 4
    begin_step 1.batch 0-3 0-3
    begin_step 1.0 0-3 0-1
    step 1.1 0-3 2-3 ./slices 2 6
    end_step 1.0
    step 1.2 0-3 0-0 ./slices 0 6
    end_step 1.batch
    has 1.batch 0.01 flop_rate=168e9 memory_bandwidth=96e9
    has 1.1 0.01 flop_rate=84e9
    lacks 1.1 shared memory_bandwidth
    has 1.2 0.01 flop_rate=42e9 memory_bandwidth=96e9
}

@test "counters that wrap give right figures" {
    # All 48-bit counters start a million events from their end.
    { standard_rules icelake && echo 'wraps 0.9'; } | simulate icelake 1 2
    step 1.0 0-1 0-1 ./slices 0 14
    looks_like 1.0 power_package.socket0 200 '(-*v){4,}-*'
    looks_like 1.0 power_dram.socket0 30 '(-*v){4,}-*'
    looks_like 1.0 flop_rate 84e9 '(-*v){4,}-*'
}

@test "impossible counts are dropped and counted, and cost no other job its figures" {
    # CPU 3 runs over 48 bits many times in a slice; socket 0 has three times its bandwidth.
    printf '%s\n' "$(standard_rules icelake)" 'core 40c7 1e16 3 3' 'imc 0f04 1e9 0 7' |
        simulate icelake 2 2
    step 1.0 0-1 0-1 ./slices 0 7 &
    step 2.0 2-3 2-3 ./slices 2 7
    wait $!
    has 1.0 0.01 flop_rate=84e9
    lacks 1.0 implausible memory_bandwidth memory_read
    lacks 2.0 implausible flop_rate cycles
    [ "$(fact 2.0 dropped.counters)" -ge 2 ]
}

@test "counters that LIKWID drops in silence are missing, not zero" {
    standard_rules icelake | PMU_COUNTERS=6 simulate icelake 1 2
    step 1.0 0-1 0-1 ./slices 0 6
    lacks 1.0 unsupported flop_rate
    has 1.0 0.01 flop_rate_scalar=4e9 instructions=12e9
}

@test "an idle CPU spoils nothing, and a collector that is pinned still measures all" {
    standard_rules icelake | sed 's/ 0 255$/ 0 126/' | simulate icelake 2 64
    wrap pinned "exec taskset -c $(taskset -cp $$ | grep -oP ': \K\d+') '$PWD/unpinned'"
    mv collect unpinned && mv pinned collect
    step 1.0 126-127 126-127 ./slices 126 $TWO_ROUNDS
    has 1.0 0.01 flop_rate=42e9 topdown_retiring=0.4
    [ "$(mean 1.0 flop_rate.cpu127)" = 0 ]
    run ! grep -w inf 1.0
}

@test "counters that stand still on a busy CPU give a gap" {
    taskset -c 0 true || skip "this needs CPU 0"
    simulate icelake 1 2 </dev/null
    "${URGENTLY[@]}" taskset -c 0 timeout 60 sh -c 'while :; do :; done' 3>&- &
    step 1.0 0-1 0-1 ./slices 0 4
    kill $!
    lacks 1.0 failed flop_rate cycles
}

@test "a CPU that LIKWID does not know gets the kernel's generic events" {
    printf 'generic %s 0 255\n' '0 3e9' '1 6e9' '3 50e6' | simulate unknown 1 2
    step 1.0 0-1 0-1 ./slices 0 14
    has 1.0 0.01 cycles=6e9 instructions=12e9 miss_bandwidth=6.4e9
    lacks 1.0 unsupported flop_rate memory_bandwidth
    [ "$(pmu accesses)" = 0 ]
}

@test "Zen 4 and Zen 5 give figures with or without LIKWID's support" {
    for name in zen4 zen5; do
        mkdir "$BATS_TEST_TMPDIR/$name" && cd "$BATS_TEST_TMPDIR/$name"
        { standard_rules $name && printf 'generic %s 0 255\n' '0 3e9' '1 6e9'; } | simulate $name 1 2
        step 1.0 0-1 0-1 ./slices 0 14
        has 1.0 0.01 cycles=6e9 instructions=12e9
        [ "$(pmu accesses)" = 0 ] || has 1.0 0.01 flop_rate=84e9 power_package.socket0=200
        lacks 1.0 unsupported memory_bandwidth
        stop_owner
    done
}

@test "without a PMU the figures are missing, and the next step starts no owner" {
    simulate icelake 1 2 </dev/null
    rm -r machine/root/dev/cpu
    run -0 step 1.0 0-1 0-1 sleep 0.5
    [ -z "$output" ]
    lacks 1.0 no-pmu flop_rate memory_bandwidth
    soon owner_is_gone
    wrap counters "touch '$PWD/started'"
    step 2.0 0-1 0-1 sleep 0.1
    lacks 2.0 no-pmu flop_rate
    [ ! -e started ]
    [ "$(cat machine/root/proc/sys/kernel/nmi_watchdog)" = 1 ]
}

@test "every event and counter is one of LIKWID's" {
    local file name checked=0
    for file in "$BUILD"/share/nperf/events/*.events; do
        name=$(basename "$file" .events)
        [ "$name" != generic ] || continue
        mkdir "$BATS_TEST_TMPDIR/$name" && cd "$BATS_TEST_TMPDIR/$name"
        simulate "$name" 1 2 </dev/null
        # LIKWID then lists its whole tables, and not only what the machine has.
        give_lock_away
        ./simulated "$PERFCTR" -M 0 -e >tables 2>/dev/null
        if grep -q 'has 0 events' tables; then
            echo "# this LIKWID does not know $name" >&3
            continue
        fi
        "$BUILD/tests/pmu-events" "$file" | awk -f "$ROOT/tests/pmu/unknown_names.awk" tables - >unknown
        # Zen's two names from LIKWID 4 are there to read old output.
        grep -v _LOCAL_DRAM_CHANNEL unknown | diff /dev/null -
        checked=$((checked + 1))
    done
    [ $checked -ge 9 ]
}
