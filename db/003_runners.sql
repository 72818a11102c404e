-- What is known of each runner, from its latest session or probe. A runner that has never been
-- used has no row.
CREATE TABLE runners (
  name TEXT PRIMARY KEY,
  launcher TEXT NOT NULL,             -- local, ssh, slurm or command.
  labels TEXT NOT NULL,               -- Separated by spaces.
  slots INTEGER NOT NULL,
  host TEXT NOT NULL DEFAULT '',
  devices TEXT NOT NULL DEFAULT '',   -- In words; empty without a GPU.
  seen_at INTEGER,                    -- When its worker last answered.
  faults INTEGER NOT NULL DEFAULT 0,  -- In a row. Three set it aside until a probe passes.
  fault_at INTEGER,
  problem TEXT NOT NULL DEFAULT ''    -- The latest of those faults.
) STRICT;

-- Slurm jobs that may exist. A row is written before its job is submitted and deleted once the job
-- is gone, so that a job which a crash left behind can be cancelled by name.
CREATE TABLE slurm_jobs (
  name TEXT PRIMARY KEY,
  options TEXT NOT NULL,   -- The runner's options for srun, one a line.
  lock_file TEXT NOT NULL  -- Locked for as long as the process that owns the job lives.
) STRICT;
