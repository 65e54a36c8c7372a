#!/usr/bin/env bats
# Code samples of real programs, through the kernel's timers.
# shellcheck disable=SC2016

load ../helpers
load ../collector/helpers

KERNELS=$BUILD/tests/kernels-gcc-O3
MACHINE=icelake-8360y

setup() {
    isolate
    export OMP_NUM_THREADS=1
    [ "$(id -u)" = 0 ] || [ "$(cat /proc/sys/kernel/perf_event_paranoid)" -le 2 ] ||
        skip "perf_event_paranoid forbids code samples"
}

need_decoder() {
    [ -e "$BUILD/obj/with-zydis-1" ] || skip "this build decodes no loops"
}

# sampled [OPTION...] -- COMMAND...: leaves the command's output in out and the summary in job.xml.
sampled() {
    "$NPERF" run --machine "$MACHINE" "$@" >out
    "$NPERF" report --machine "$MACHINE" --format xml -o job.xml last
}

# share METRIC: of the sampled time.
share() {
    awk "BEGIN { print $(metric job.xml "$1") / $(metric job.xml time_sampled) }"
}

# total METRIC: over the whole job.
total() {
    awk "BEGIN { print $(metric job.xml "$1") * $(xpath job.xml /job/@elapsed) }"
}

labels() {
    h5dump -d columns "$(record)"
}

@test "a triad from memory, in a grandchild's threads, gets its flop rate and bandwidth" {
    need_decoder
    OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive sampled -- sh -c '"$0" triad 2; true' "$KERNELS"
    read -r flops bytes <out
    within "$(total flop_rate)" "$flops" 0.25
    within "$(total memory_bandwidth)" "$bytes" 0.25
    within "$(total time_sampled)" "$(total cpu_busy)" 0.2
    labels | grep -q 'triad (kernels-gcc-O3)'
    labels | grep -q 'task 0, kernels-gcc-O3, [0-9]*/[0-9]*'
}

@test "a triad in the cache never streams from memory" {
    need_decoder
    sampled -- "$KERNELS" triad 1.5 200
    between "$(share time_stream)" 0 0
    between "$(share time_cache_stream)" 0.5 1.01
}

@test "divides, dependent loads and dense arithmetic are told apart" {
    need_decoder
    sampled -- "$KERNELS" pi 0.7
    between "$(share time_divide)" 0.7 1.01
    between "$(share time_scalar)" 0.7 1.01
    sampled -- "$KERNELS" chase 1
    between "$(share time_chase)" 0.4 1.01
    between "$(share time_divide)" 0 0.05
    OPENBLAS_NUM_THREADS=1 sampled -- /usr/bin/python3 "$ROOT/tests/kernels/numpy_kernels.py" dgemm 1.5 0
    between "$(share time_numeric)" 0.5 1.01
    between "$(share time_dense)" 0.4 1.01
}

@test "code made at run time is decoded" {
    need_decoder
    [ "$(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null || echo 0)" = 0 ] || [ "$(id -u)" = 0 ] ||
        skip "Yama forbids reading the job's memory"
    sampled -- /usr/bin/python3 -c '
import ctypes, mmap, time
page = mmap.mmap(-1, 4096, mmap.MAP_PRIVATE, mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
page.write(bytes.fromhex("0f57c0 f20f58c0 48ffcf 75f7 c3"))  # xorps; addsd, dec rdi, jnz; ret
loop = ctypes.CFUNCTYPE(None, ctypes.c_long)(ctypes.addressof(ctypes.c_char.from_buffer(page)))
flops, end = 0, time.monotonic() + 1.5
while time.monotonic() < end:
    loop(10**8)
    flops += 10**8
print(flops)'
    within "$(total flop_rate)" "$(cat out)" 0.25
    labels | grep -qF '[run-time code]'
}

@test "processes that have ended before their samples are read keep their class" {
    sampled -- sh -c 'for i in $(seq 15); do /usr/bin/python3 -S -c "for i in range(10**6): pass"; done'
    between "$(share time_interpreter)" 0.6 1.01
}

@test "an ordinary user gets the time that MPI waits, also in the kernel" {
    local as_user=() prefix
    prefix=$(mktemp -d /tmp/nperf.XXXXXX)
    cp -r "$BUILD"/{bin,libexec,share} "$BUILD/tests/mpi-workload" "$prefix"
    chmod -R a+rX "$prefix"
    install -d -m 1777 "$prefix/home"
    [ "$(id -u)" != 0 ] || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    run "${as_user[@]}" env -C "$prefix/home" HOME="$prefix/home" XDG_DATA_HOME="$prefix/home" \
        "$prefix/bin/nperf" run --store store --machine "$MACHINE" -- \
        mpirun --oversubscribe --mca mpi_yield_when_idle 1 -n 2 ../mpi-workload 1.8 2000000 5
    "$NPERF" report --store "$prefix/home/store" --machine "$MACHINE" --format xml -o job.xml run1
    rm -rf "$prefix"
    [ "$(xpath job.xml "//metric[@name='time_sampled']/@missing")" != no-permission ] ||
        skip "perf_event_paranoid forbids code samples"
    between "$(metric job.xml wait_share)" 0.15 0.55
}

@test "a neighbour on the same CPUs is not sampled, and the job's sleep is not interrupted" {
    "$KERNELS" pi 1.2 >/dev/null 3>&- &
    sampled -- /usr/bin/python3 -S -c 'import ctypes; print(ctypes.CDLL(None).usleep(900000))'
    wait $!
    [ "$(cat out)" = 0 ]
    between "$(total time_sampled)" 0 0.25
}

@test "the sampled time stays that of the job when the step's opening is over" {
    sampled -- "$KERNELS" pi 6
    within "$(total time_sampled)" "$(total cpu_busy)" 0.1
}

@test "code=off turns it off" {
    sampled --set code=off -- "$KERNELS" pi 0.3
    [ "$(xpath job.xml "/job/metrics/metric[@name='wait_share']/@missing")" = turned-off ]
}
