#!/usr/bin/env bats
# The shapes that jobs take, on two nodes.
# shellcheck disable=SC2016

load ../helpers
load helpers

setup_file() {
    CLUSTER_NODES=2 start_nperf_cluster
    share "$ROOT/tests/slurm/burn.sh"
    export BURN=$PREFIX/tests/burn.sh RANKS=$PREFIX/tests/ranks
    mpicc -x c -o "$RANKS" - <<'END'
#include <mpi.h>
#include <stdio.h>
#include <time.h>
int main(void)
{
    int rank, one = 1, ranks;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(&one, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC;)
        continue;
    if (rank == 0)
        printf("%d ranks\n", ranks);
    return MPI_Finalize();
}
END
    chmod 755 "$RANKS"
    export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo
    export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_mpi_yield_when_idle=1
}

teardown_file() {
    stop_nperf_cluster
}

# cpu_seconds SUMMARY
cpu_seconds() {
    xpath "$1" "/job/@elapsed * /job/metrics/metric[@name='cpu_busy']/@value"
}

# record_names ID: like "0.n1 batch.n1".
record_names() {
    records "$1" | sed 's|.*/||; s|\.[0-9]*\.h5$||' | xargs
}

@test "a job on two nodes has a record for each step and node, which its user owns" {
    job=$(run_job --nperf=label=pair -J two -N2 --exclusive --mem=300 \
        --wrap "LOADEDMODULES=gcc/12:mpi srun -n2 $BURN 1.2; echo finished; exit 3")
    ended_as "$job" FAILED 3:0 finished
    same "$(record_names "$job")" "0.n1 0.n2 batch.n1"
    same "$(records "$job" | xargs stat -c %u | sort -u)" "$(as_user id -u)"

    record=$(records "$job" | grep /0.n2)
    same "$(fact "$record" job.name) $(fact "$record" job.label)" "two pair"
    same "$(fact "$record" job.user)" "$(as_user id -un)"
    same "$(fact "$record" job.nodes) $(fact "$record" job.exclusive)" "2 1"
    same "$(fact "$record" job.cpu_count)" "$(job_field "$job" NumCPUs)"
    same "$(fact "$record" job.cpus)" "$(</sys/devices/system/cpu/online)"
    same "$(fact "$record" job.memory) $(fact "$record" job.memory_requested)" "$((300 << 20)) 1"
    same "$(fact "$record" step.command)" "$BURN 1.2"
    same "$(fact "$record" step.modules)" gcc/12:mpi
    same "$(step_fact "$job" 0 step.exit | xargs) $(step_fact "$job" batch step.exit)" "0 0 3"

    summary=$(summarize "$job")
    same "$(xpath "$summary" /job/@nodes)" 2
    between "$(cpu_seconds "$summary")" 2.2 2.9
}

@test "steps in turn, steps that overlap and the script's own work are each counted once" {
    job=$(run_job --nperf -n2 <<END
#!/bin/sh
srun -n1 $BURN 0.8
srun -n1 --overlap $BURN 0.8 &
srun -n1 --overlap $BURN 0.8 &
$BURN 0.8
wait
echo finished
END
    )
    ended_as "$job" COMPLETED 0:0 finished
    same "$(record_names "$job")" "0.n1 1.n1 2.n1 batch.n1"
    between "$(cpu_seconds "$(summarize "$job")")" 2.9 3.8
}

@test "the ranks that mpirun forks in the batch script are measured" {
    job=$(run_job --nperf -n2 --wrap "mpirun --mca ras ^slurm --oversubscribe -n 2 $RANKS")
    ended_as "$job" COMPLETED 0:0 "2 ranks"
    same "$(record_names "$job")" batch.n1
    between "$(cpu_seconds "$(summarize "$job")")" 1.9 3.5
}

@test "the ranks that mpirun starts through Slurm are measured, and left unbound" {
    job=$(run_job --nperf -N2 --ntasks-per-node=1 --wrap "mpirun $RANKS")
    ended_as "$job" COMPLETED 0:0 "2 ranks"
    same "$(record_names "$job")" "0.n1 0.n2 batch.n1"
    same "$(step_fact "$job" 0 bind.decision | uniq)" "tasks left alone (an MPI launcher)"
    between "$(cpu_seconds "$(summarize "$job")")" 1.9 3.5
}

@test "the ranks of srun --mpi=pmix are measured" {
    job=$(run_job --nperf -N2 --ntasks-per-node=1 --wrap "srun --mpi=pmix $RANKS")
    ended_as "$job" COMPLETED 0:0 "2 ranks"
    same "$(record_names "$job")" "0.n1 0.n2 batch.n1"
    between "$(cpu_seconds "$(summarize "$job")")" 1.9 3.5
}

@test "each task of an array is a job of its own" {
    array=$(run_job --nperf --array=4,7 -J member --wrap 'srun printenv SLURM_ARRAY_TASK_ID')
    for index in 4 7; do
        job=$(job_field "${array}_$index" JobId)
        same "$(<"$WORK/$job.out")" $index
        same "$(step_fact "$job" '[a-z0-9]*' job.alias | xargs)" "${array}_$index ${array}_$index"
        grep -q "^nperf: full report: .* ${array}_$index\$" "$WORK/$job.err"
        same "$(xpath "$(summarize "${array}_$index")" 'count(/job/steps/step)')" 2
    done
    nodes_are_up
}

@test "a job that an array's task submits is no part of the array" {
    array=$(run_job --nperf --array=1 --wrap 'sbatch --parsable --wrap "srun true"')
    job=$(<"$WORK/$array.out")
    wait_for_job "$job"
    same "$(records "$job" | xargs dirname | xargs -n1 basename | xargs)" "$job $job"
}

@test "the components of a heterogeneous job keep their own ids and sizes" {
    job=$(run_job --nperf -n1 --mem=100 : -n1 --mem=200 --wrap 'srun echo a : echo b | sort')
    ended_as "$job+0" COMPLETED 0:0 $'a\nb'
    same "$(step_fact "$job" 0 job.alias) $(step_fact "$job" 0 job.memory)" "$job+0 $((100 << 20))"
    same "$(step_fact $((job + 1)) 0 job.alias)" "$job+1"
    same "$(step_fact $((job + 1)) 0 job.memory)" $((200 << 20))
    same "$(xpath "$(summarize "$job+1")" /job/@nodes)" 1
    same "$(grep -c 'full report' "$WORK/$job.err")" 1
}

@test "so do those of a stand-alone srun, while a heterogeneous step leaves its job whole" {
    job=$(as_user srun --nperf -n1 printenv SLURM_JOB_ID : -n1 true)
    same "$(step_fact $((job + 1)) 0 job.alias) $(step_fact $((job + 1)) 0 job.nodes)" "$job+1 1"
    job=$(as_user salloc --nperf -N2 srun -n1 printenv SLURM_JOB_ID : -n1 true)
    same "$(step_fact "$job" 0 job.alias)$(step_fact "$job" 0 job.nodes | xargs)" "2 2"
}

@test "a requeued job keeps the records of both runs" {
    job=$(submit --nperf --requeue --wrap \
        'srun echo run ${SLURM_RESTART_COUNT:=0}; [ $SLURM_RESTART_COUNT = 1 ] || sleep 60')
    eventually grep -qs 'run 0' "$WORK/$job.out"
    requeue "$job"
    wait_for_job "$job"
    ended_as "$job" COMPLETED 0:0 "run 1"
    same "$(step_fact "$job" 0 job.restart | xargs)" "0 1"
    same "$(step_fact "$job" batch step.exit | xargs)" "143 0"
    same "$(xpath "$(summarize "$job")" /job/@id)" "$job"
}

@test "a cancelled job has whole records" {
    job=$(submit --nperf -N2 --wrap "srun sh -c '$BURN 0.5; echo started; exec sleep 60'; sleep 60")
    eventually has_two_lines "$WORK/$job.out"
    as_user scancel "$job"
    wait_for_job "$job"
    ended_as "$job" CANCELLED 0:15 $'started\nstarted'
    same "$(step_fact "$job" '[a-z0-9]*' step.complete | xargs)" "1 1 1"
    same "$(step_fact "$job" batch step.exit)" 143
    between "$(cpu_seconds "$(summarize "$job")")" 0.9 1.4
}

has_two_lines() {
    [ -e "$1" ] && [ "$(wc -l <"$1")" = 2 ]
}

@test "a peak of memory between two samples is not missed" {
    job=$(as_user srun --nperf=interval=600 perl -e '$x = "x"; $x x= 100e6; print $ENV{SLURM_JOB_ID}')
    between "$(metric "$(summarize "$job")" memory_peak)" 90e6 130e6
}

@test "the collector is outside the job's memory limit and has only the user's ids" {
    need_root
    run -0 --separate-stderr as_user srun --nperf sh -c '
        until pid=$(pgrep -U $(id -u) -x nperf-collect); do sleep 0.05; done
        grep -E "^(Uid|Gid|Groups|CapEff)" /proc/$pid/status | cut -f2- | xargs
        cat /proc/$pid/oom_score_adj
        grep -c /job_ /proc/$pid/cgroup || true'
    same "$output" "$(printf '64001 %.0s' {1..9})0000000000000000"$'\n0\n0'
}
