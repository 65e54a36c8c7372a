# A private Slurm with the workloads in its PATH and this machine's ceilings measured.
# The caller has sourced tests/slurm/helpers.bash.
# shellcheck shell=bash

start_workload_cluster() {
    install_nperf || return
    share "$BUILD/tests/workload" "$BUILD/tests/mpi-workload"
    install -d "$PREFIX/etc/nperf/machines"
    local messages
    messages=$("$PREFIX/bin/nperf" machine measure -o "$PREFIX/etc/nperf/machines/node.xml" 2>&1) ||
        { echo "$messages" >&2 && return 1; }
    chmod a+r "$PREFIX/etc/nperf/machines/node.xml"
    # shellcheck disable=SC2119
    start_nperf_cluster
}

# run_workload NAME 'SBATCH OPTIONS' COMMAND: prints the finished job's id.
run_workload() {
    local options job
    read -ra options <<<"$2"
    job=$(workload_script "$3" | submit --nperf --job-name="$1" "${options[@]}") || return
    # Asking Slurm all the time would take a tenth of the CPUs from the job.
    eventually grep -qs '^nperf: ' "$WORK/$job.err" && wait_for_job "$job" && echo "$job"
}

workload_script() {
    cat <<END
#!/bin/bash
export PATH=$PREFIX/tests:\$PATH OMP_NUM_THREADS=\${SLURM_CPUS_PER_TASK:-1}
export SRUN_CPUS_PER_TASK=\$OMP_NUM_THREADS
export OMPI_MCA_btl=self,vader,tcp OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_pml=ob1
export OMPI_MCA_oob_tcp_if_include=lo
$1
END
}
