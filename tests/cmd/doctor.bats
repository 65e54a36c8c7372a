#!/usr/bin/env bats
# nperf doctor on a machine without Slurm. tests/slurm/doctor.bats has the rest.

load ../helpers
load ../pmu/helpers

setup() {
    isolate
}

# doctor STATUS [ARGUMENT...]: leaves the output in one line. BEFORE is a command to run it with.
doctor() {
    run "-$1" "${BEFORE[@]}" env PATH=/nowhere "$NPERF" doctor "${@:2}"
    output=$(tr -s ' \n' ' ' <<<"$output")
    echo "$output"
}

configure() {
    printf '%s\n' '[nperf]' "$@" >nperf.conf
    export NPERF_CONFIG=$PWD/nperf.conf
}

@test "a fresh installation has no fault, and the doctor leaves nothing behind" {
    mkdir home
    HOME=$PWD/home XDG_DATA_HOME='' doctor 0
    [[ $output == "note plugin Slurm is not in PATH"*"ok store "*" 0 faults and "* ]]
    [ -z "$(ls -A home)" ]
    doctor 2 operand
}

@test "a bad configuration, thresholds or collector is a fault" {
    configure stoer=/tmp
    doctor 1
    [[ $output == *"nperf.conf: unknown key 'stoer'; valid: store"* ]]

    printf '[idle]\nwrong=1\n' >limits.conf
    configure "thresholds=$PWD/limits.conf" collect_command=/nowhere
    doctor 1
    [[ $output == *"FAULT config Cannot run /nowhere"*"FAULT config "*limits.conf*"Fix: "* ]]
    [[ $output == *" 2 faults and "* ]]
}

@test "a store that cannot be made is a fault" {
    touch file
    doctor 1 --store file/store
    [[ $output == *"FAULT store You cannot keep records, since you cannot write in $PWD/file."* ]]
}

@test "this node's ceilings are found, and a damaged machine file is named" {
    configure "machines=$PWD"
    echo '<machine' >broken.xml
    doctor 0
    [[ $output == *"warning ceilings "*broken.xml*"Fix: nperf machine measure ok store"* ]]

    rm broken.xml
    model=$(sed -n '/^model name/{s/.*: //p;q}' /proc/cpuinfo)
    [ -n "$model" ] || skip "the kernel names no CPU model"
    cores=$(hwloc-calc --disallowed --number-of core all)
    echo "<machine version='1' cpu_model='$model' cores='$cores' measured='true'>
        <ceiling name='memory' cores='$cores' value='1e10'/></machine>" >node.xml
    doctor 0
    [[ $output == *"ok ceilings This node's are in $PWD/node.xml."* ]]
}

@test "counters are probed through counters_command, and no register is touched" {
    need_simulator
    export NPERF_CONFIG=$PWD/nperf.conf
    printf 'generic 0 1e9 0 255\n' | simulate icelake 1 2
    doctor 0
    [[ $output == *"ok counters LIKWID counts, with the event set icelake."* ]]
    [ "$(pmu accesses)" = 0 ]

    rm -r machine/root/dev/cpu
    doctor 0
    [[ $output == *"warning counters LIKWID cannot count here"*"Fix: "* ]]

    rm -r machine
    simulate icelake 1 2 </dev/null
    doctor 0
    [[ $output == *"warning counters The kernel finds no hardware counters"* ]]
}

@test "a counter program that cannot start is quoted" {
    wrap counters 'echo liblikwid.so.5: cannot open >&2; exit 127'
    configure "counters_command=$PWD/counters"
    doctor 0
    [[ $output == *"warning counters "*"liblikwid.so.5: cannot open"*LIKWID_PREFIX* ]]
}

@test "a kernel without perf events gets a warning" {
    need_simulator
    simulate icelake 1 2 </dev/null
    BEFORE=(./simulated)
    doctor 0
    [[ $output == *"warning code Code cannot be sampled"*CONFIG_PERF_EVENTS* ]]
}

@test "NVIDIA's driver needs its library" {
    unshare --map-root-user --mount true || skip "this needs user namespaces"
    ! PATH=$PATH:/sbin ldconfig -p | grep libnvidia-ml || skip "the real library is here"
    BEFORE=(unshare --map-root-user --mount sh -ec 'mount -t tmpfs tmpfs /proc/driver
        install -D /dev/null /proc/driver/nvidia/version; exec "$@"' -)
    doctor 0
    [[ $output == *"warning GPUs "*"Fix: Install the driver's libnvidia-ml.so.1"* ]]

    cc -shared -x c /dev/null -o libnvidia-ml.so.1
    LD_LIBRARY_PATH=$PWD doctor 0
    [[ $output == *"ok GPUs"* ]]
}
