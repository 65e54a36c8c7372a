#!/usr/bin/env bats
# Code samples under Slurm, where root opens the timers and the user reads them.

load ../helpers
load helpers

setup_file() {
    start_nperf_cluster
    share "$BUILD/tests/kernels-gcc-O2"
}

teardown_file() {
    stop_nperf_cluster
}

@test "each task's code is sampled, with its time in the kernel" {
    need_root
    cd "$BATS_TEST_TMPDIR"
    as_user env OMP_NUM_THREADS=1 srun --nperf --ntasks=2 --overcommit --mem=0 \
        "$PREFIX/tests/kernels-gcc-O2" triad 1.5 150000
    user_nperf report --config "$CONFIG" --format xml last >job.xml
    within "$(metric job.xml time_sampled)" "$(metric job.xml cpu_busy)" 0.2
    between "$(metric job.xml time_kernel)" 0.001 2
    h5dump -d columns "$(find "$STORE" -name '*.h5')" >labels
    grep -q 'task 1, kernels-gcc-O2' labels
    grep -q 'triad (kernels-gcc-O2)' labels
}
