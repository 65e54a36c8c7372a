#!/usr/bin/env bats
# The GPU source, through a stand-in for NVIDIA's library; see tests/gpu/stand_in.c.
# shellcheck disable=SC2016,SC2030,SC2031

load ../helpers
load ../collector/helpers

setup() {
    isolate
    [ -f "$BUILD/tests/nvml/libnvidia-ml.so.1" ] ||
        skip "NVIDIA's nvml.h is missing; scripts/nvml-header.sh gets it"
    export GPUS=1 GPU_BUSY=1 GPU_USERS=$PWD/users
}

# step SECONDS PACKET...: a sleeping step of a Slurm job. Its report is job.xml.
step() {
    rm -rf "$XDG_DATA_HOME"
    LD_LIBRARY_PATH=$BUILD/tests/nvml "$ROOT/tests/gpu/launch.py" \
        "$BUILD/libexec/nperf/nperf-collect" "$XDG_DATA_HOME/nperf" \
        "[ -e users ] || echo \$\$ >users; sleep $1" "env SLURM_STEP_GPUS 0" "${@:2}"
    "$NPERF" report --format xml 1 >job.xml
}

missing() {
    xpath job.xml "/job/metrics/metric[@name='$1']/@missing"
}

devices() {
    xmllint --xpath '/job/devices/gpu/@name' job.xml | cut -d'"' -f2 | xargs
}

no_collector_is_left() {
    ! collector_pid
}

# run_wrapped COMMAND: under "nperf run", with a wrapper as collect_command.
run_wrapped() {
    printf '#!/bin/sh\nexec env LD_LIBRARY_PATH=%q %s %q "$@"\n' "$BUILD/tests/nvml" \
        "$(env | grep '^GP[UM]' | xargs)" "$BUILD/libexec/nperf/nperf-collect" >wrapper
    chmod +x wrapper
    printf '[nperf]\ncollect_command=%s\n' "$PWD/wrapper" >nperf.conf
    "${NPERF_RUN[@]}" --config nperf.conf -- sh -c "$1"
    "$NPERF" report --format xml last >job.xml
}

@test "a streaming GPU with a sleeping host is at its memory's limit" {
    GPM_10=88 GPM_11=5 step 2.2
    xmllint --noout --schema "$ROOT/etc/job.xsd" job.xml
    [ "$(verdict job.xml)" = gpu-memory-bandwidth ]
    [ "$(xpath job.xml 'count(/job/findings/finding)')" = 1 ]
    [ "$(xpath job.xml /job/@gpu_type)" = h100 ]
    within "$(metric job.xml gpu_memory_bandwidth)" 2950e9 0.01
    within "$(metric job.xml gpu_memory_roof_share)" 0.961 0.01
    within "$(metric job.xml gpu_flop_rate)" 1.673e12 0.01
    within "$(metric job.xml gpu_pcie_in)" 2097152 0.01
    within "$(metric job.xml gpu_throttled)" 1 0.01
    within "$(metric job.xml power_gpu)" 400 0.1
    [ -z "$(metric job.xml flop_rate)" ]
    "$NPERF" report -o job.html 1
    grep -q 'upper estimate' job.html
}

@test "what real drivers answered gives the right verdicts and rates" {
    local fields count=0
    while IFS=$'\t' read -ra fields; do
        mkdir $((++count))
        (cd $count && export XDG_DATA_HOME=$PWD/data "${fields[@]:3}" && step 2.2 &&
            "$ROOT/tests/gpu/judge.sh" job.xml "${fields[@]:0:3}" && touch good) </dev/null &
    done < <(grep -hv '^#' "$ROOT"/tests/data/nvml/*.tsv)
    wait
    [ $count -ge 2 ]
    [ "$(find . -name good | wc -l)" = $count ]
}

@test "only the granted devices are read, on either side of a device cgroup" {
    export GPU_BUSY=1111
    GPUS=4 step 0.8 "env SLURM_STEP_GPUS 1,3"
    [ "$(devices)" = "GPU-1 GPU-3" ]
    GPUS=2 step 0.8 "env SLURM_STEP_GPUS 2,3"
    [ "$(devices)" = "GPU-0 GPU-1" ]
    GPUS=4 step 0.8 "env SLURM_STEP_GPUS 9,-1,x"
    [ "$(missing gpu_utilization)" = failed ]
}

@test "a step without a GPU never loads the library" {
    LD_DEBUG=files LD_DEBUG_OUTPUT=$PWD/loaded step 0 "env SLURM_STEP_GPUS " "env SLURM_JOB_GPUS 0"
    [ "$(missing gpu_utilization)" = no-device ]
    grep -q libhwloc loaded.*
    run ! grep -q libnvidia-ml loaded.*
}

@test "without GPM, the memory's busy time gives no bytes" {
    GPU_AMPERE=1 step 0.8
    within "$(metric job.xml gpu_memory_busy)" 0.95 0.01
    within "$(metric job.xml gpu_pcie_in)" 2097152 0.01
    [ "$(missing gpu_memory_bandwidth)" = unsupported ]
}

@test "a MIG slice has shares, but no bytes, power or ceilings" {
    GPM_10=50 step 0.8 "env SLURM_STEP_GPUS 5" "env CUDA_VISIBLE_DEVICES MIG-slice"
    [ "$(devices)" = MIG-slice ]
    within "$(metric job.xml gpu_utilization)" 1 0.01
    within "$(metric job.xml gpu_memory_peak_share)" 0.5 0.01
    [ "$(missing power_gpu)" = shared ]
    [ -z "$(metric job.xml gpu_memory_bandwidth)$(xpath job.xml /job/@gpu_type)" ]
}

@test "each of the driver's errors gives a reason and never a figure" {
    local -A reasons=([3]=unsupported [13]=unsupported [4]=no-permission [6]=no-device
        [9]=no-device [19]=in-use)
    for code in {1..30} 999; do
        mkdir "$code"
        (cd "$code" && XDG_DATA_HOME=$PWD/data GPU_FAULT="nvmlInit* $code 0" step 2 &&
            [ "$(missing gpu_utilization)" = "${reasons[$code]:-failed}" ] && touch good) &
    done
    wait
    [ "$(find . -name good | wc -l)" = 31 ]
}

@test "a call that fails costs only its own figure" {
    GPU_FAULT="one-metric 4 0" step 0.8
    [ "$(missing gpu_memory_bandwidth)" = no-permission ]
    within "$(metric job.xml gpu_utilization)" 1 0.01
    GPU_FAULT="*Energy* 3 0" step 0.8
    within "$(metric job.xml power_gpu)" 400 0.01
}

@test "a device that is lost leaves a gap, not zeros" {
    GPU_FAULT="nvml* 15 0.7" step 1.6
    within "$(metric job.xml gpu_utilization)" 1 0.01
    between "$(value total gpu_utilization gpu)" 0.2 1.3
}

@test "a call that hangs or crashes holds up neither the other sources nor the end" {
    for fault in "nvmlInit* -1 0" "*MemoryInfo* -1 0.3" "*MemoryInfo* -2 0.3"; do
        GPU_FAULT=$fault step 1
        between "$(value rows)" 3 6
        [ "$(value fact step.complete)" = 1 ]
    done
    soon no_collector_is_left
}

@test "a device that another user computes on is not the job's" {
    [ "$(id -u)" = 0 ] || skip "only root can start another user's process"
    setpriv --reuid=65534 sleep 20 3>&- &
    echo $! >users
    step 0.8
    kill $!
    [ "$(missing gpu_utilization)" = shared ]
}

@test "nor is it where /proc hides that user's processes" {
    unshare --mount mount -t proc -o hidepid=2 proc /proc 2>/dev/null || skip "this needs root"
    setpriv --reuid=1 sleep 60 3>&- &
    local neighbour=$! home
    home=$(mktemp -d)
    cp -rL "$BUILD"/{libexec,share,tests/nvml} "$ROOT/tests/gpu/launch.py" "$home"
    echo $neighbour >"$home/users"
    chown -R 65534 "$home"
    GPU_USERS=$home/users LD_LIBRARY_PATH=$home/nvml unshare --mount sh -c \
        'mount -t proc -o hidepid=2 proc /proc && exec setpriv --reuid=65534 "$@"' - \
        "$home/launch.py" "$home/libexec/nperf/nperf-collect" "$home/store" 'sleep 0.8' \
        "env SLURM_STEP_GPUS 0"
    kill $neighbour
    "$NPERF" report --format xml "$home"/store/*/1/*.h5 >job.xml
    rm -r "$home"
    [ "$(missing gpu_utilization)" = shared ]
}

@test "outside Slurm, only a device that the program uses is its own" {
    export GPUS=2 GPU_BUSY=01 GPM_11=90 GPU_FAR=1
    run_wrapped 'echo $$ >users; sleep 2.2'
    [ "$(devices)" = GPU-1 ]
    [ "$(verdict job.xml)" = gpu-compute ]
    [ "$(xpath job.xml 'count(/job/findings/finding[@pattern="bad-affinity"])')" = 1 ]
    echo $$ >users
    run_wrapped 'sleep 0.5'
    [ "$(missing gpu_utilization)" = no-device ]
}
