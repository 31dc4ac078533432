#!/bin/bash
# A sweep as a Slurm job array, with a shard for each element. The arguments are those of
# `colloc sweep`. Every node must see the same --out, and find colloc on PATH or in COLLOC.
#
#     array=$(sbatch --parsable --array=1-8 slurm.sh FILE --out DIR)
#     sbatch --dependency="afterany:$array" slurm.sh FILE --out DIR
#
# Number the elements from 1. Without --array it merges.
# To redo only some shards, say how many there are in all:
#
#     SHARDS=8 sbatch --array=3,7 slurm.sh FILE --out DIR
#
#SBATCH --job-name=colloc-sweep
#SBATCH --cpus-per-task=1
#SBATCH --requeue
set -eu

if [ -z "${SLURM_ARRAY_TASK_ID:-}" ]; then
    exec "${COLLOC:-colloc}" sweep "$@" --merge
fi
exec "${COLLOC:-colloc}" sweep "$@" --max-parallel "${SLURM_CPUS_PER_TASK:-1}" \
    --shard "$SLURM_ARRAY_TASK_ID/${SHARDS:-$SLURM_ARRAY_TASK_MAX}"
