#!/bin/bash
#SBATCH --job-name=skidpad
#SBATCH --array=1-16
#SBATCH --cpus-per-task=4
#SBATCH --mem=4G
#SBATCH --time=2:00:00
#SBATCH --requeue

# Submit it from a folder on the shared disk, with skidpad on the PATH:
#   job=$(sbatch --parsable study.sbatch)
#   sbatch --dependency=afterok:$job --wrap "skidpad merge contest"
# To resume only the shards that merge names:
#   sbatch --array=3,7-9 study.sbatch
set -euo pipefail

# As in --array above. Slurm's own count would shrink when only some shards are submitted again.
shards=16

skidpad roads compete --preset sbft-beamng --repetitions 30 --out contest \
  --shard "$SLURM_ARRAY_TASK_ID/$shards" --threads "$SLURM_CPUS_PER_TASK" "$@"
