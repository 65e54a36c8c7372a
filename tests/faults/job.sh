#!/bin/sh
# job.sh FOLDER WORK EXIT_CODE: the batch script of every trial. It and its one step leave the ids
# of their slurmstepd in the folder. The step then does its work, and waits for FOLDER/release.
folder=$1 work=$2 code=$3

if [ -z "${SLURM_STEP_ID:-}" ]; then
    echo $PPID >"$folder/batch"
    echo "script begins"
    [ "$work" != steps ] || for step in $(seq 200); do srun echo "step $step"; done
    srun "$0" "$@"
    echo "step ended with $?"
    exit "$code"
fi

echo "step begins"
echo "step's own error" >&2
[ "$work" != processes ] || seq 3000 | xargs -P 8 -n 1 true
ln -s $PPID "$folder/step.${SLURM_RESTART_COUNT:-0}"
read -r _ <"$folder/release"
[ "$work" != memory ] || exec dd if=/dev/zero of=/dev/null bs=200M count=1 status=none
echo "step ends"
