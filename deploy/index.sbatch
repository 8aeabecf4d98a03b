#!/usr/bin/env bash
# Indexes profiles with a Slurm array, one shard a task:
#
#   sbatch --array=0-15 deploy/index.sbatch PATH... [FLAGS OF tracezoom index]
#
# TRACEZOOM names the program, if it is not on the PATH. Submitting the same line again finishes
# whatever an earlier try left undone.
#
#SBATCH --job-name=tracezoom-index
#SBATCH --array=0-7
#SBATCH --cpus-per-task=4
#SBATCH --mem=2G
#SBATCH --time=02:00:00
#SBATCH --requeue
#SBATCH --output=tracezoom-index-%A_%a.log
set -euo pipefail

# Half of the task's memory is left for buffers, and for the page cache, which Slurm counts too.
exec "${TRACEZOOM:-tracezoom}" index --shard auto \
  --jobs "${SLURM_CPUS_PER_TASK:-1}" --memory_mb "$((${SLURM_MEM_PER_NODE:-512} / 2))" "$@"
