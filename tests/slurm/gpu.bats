#!/usr/bin/env bats
# From Slurm's grant of GPUs to their figures, with a stand-in for NVIDIA's library.

load ../helpers
load helpers

need_stand_in() {
    [ -f "$BUILD/tests/nvml/libnvidia-ml.so.1" ] ||
        skip "NVIDIA's nvml.h is missing; scripts/nvml-header.sh gets it"
}

setup_file() {
    if would_skip need_stand_in; then return; fi
    install_nperf
    share "$BUILD/tests/nvml/libnvidia-ml.so.1"
    install -m 755 /dev/stdin "$PREFIX/tests/collect" <<END
#!/bin/sh
export LD_LIBRARY_PATH=$PREFIX/tests GPUS=3 GPU_BUSY=101 GPM_10=85
exec $PREFIX/libexec/nperf/nperf-collect "\$@"
END
    echo "Name=gpu File=/dev/null,/dev/zero,/dev/full" >"$CLUSTER_DIR/gres.conf"
    CLUSTER_NODES=1 CLUSTER_CONF=$'GresTypes=gpu\nNodeName=DEFAULT Gres=gpu:3' \
        start_nperf_cluster "collect_command=$PREFIX/tests/collect"
}

teardown_file() {
    stop_nperf_cluster
}

setup() {
    need_stand_in
}

@test "a job gets its own two GPUs, once each, and is told of the idle one" {
    job=$(run_job --nperf --gres=gpu:2 --wrap 'srun sleep 2.2')
    summary=$(summarize "$job")
    same "$(xpath "$summary" /job/@gpus) $(xpath "$summary" '//step[@id="0"]/@gpus')" "2 2"
    same "$(verdict "$summary")" gpu-idle
    [[ $(xpath "$summary" '/job/findings/finding[1]') == *"1 of 2 GPUs"*GPU-1* ]]
    within "$(metric "$summary" power_gpu)" 800 0.15
}

@test "a job that asked for none has none" {
    job=$(run_job --nperf --wrap 'srun sleep 0.5')
    same "$(xpath "$(summarize "$job")" '/job/metrics/metric[@name="gpu_utilization"]/@missing')" no-device
}
