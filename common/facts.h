/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The names of a record's facts. Any of them may be absent. Times are seconds since 1970, UTC;
 * sizes are bytes; sets of CPUs are lists of the kernel's numbers, like "0-3,8". */
#pragma once

#define FACT_JOB_ID "job.id"       /* Slurm's raw id, "run7", or what an importer makes up */
#define FACT_JOB_ALIAS "job.alias" /* "42_3" in an array, "42+1" in a heterogeneous job */
#define FACT_JOB_ARRAY "job.array" /* the array's id, where an importer knows no more */
#define FACT_JOB_RESTART "job.restart"
#define FACT_JOB_CLUSTER "job.cluster"
#define FACT_JOB_NAME "job.name"
#define FACT_JOB_USER "job.user"
#define FACT_JOB_ACCOUNT "job.account"
#define FACT_JOB_PARTITION "job.partition"
#define FACT_JOB_LABEL "job.label"
#define FACT_JOB_NODES "job.nodes"         /* allocated, whether or not a step ran on them */
#define FACT_JOB_CPU_COUNT "job.cpu_count" /* allocated on all nodes together */
#define FACT_JOB_CPUS "job.cpus"           /* allocated on this node */
#define FACT_JOB_MEMORY "job.memory"       /* allocated on this node */
#define FACT_JOB_MEMORY_REQUESTED "job.memory_requested" /* "1" if by the node, as with --mem */
#define FACT_JOB_EXCLUSIVE "job.exclusive"               /* "1" if it has all CPUs of this node */
#define FACT_JOB_TIME_LIMIT "job.time_limit"             /* seconds */
#define FACT_JOB_STATE "job.state"                       /* as sacct spells it, from an importer */
#define FACT_JOB_ORIGIN "job.origin"                     /* "slurm", "run" or the importer's name */

#define FACT_STEP_ID "step.id" /* a number, "batch" or "interactive" */
#define FACT_STEP_START "step.start"
#define FACT_STEP_OFFSET "step.offset" /* seconds after the job's start, in data without dates */
#define FACT_STEP_CPUS "step.cpus"     /* on this node */
#define FACT_STEP_TASKS "step.tasks"   /* on this node */
#define FACT_STEP_CPUS_PER_TASK "step.cpus_per_task"
#define FACT_STEP_GPUS "step.gpus"       /* how many Slurm granted on this node */
#define FACT_STEP_KERNELS "step.kernels" /* "1" in a profile of GPU kernels and nothing else */
#define FACT_STEP_COMMAND "step.command"
#define FACT_STEP_APPLICATION "step.application" /* the program that took most CPU time */
#define FACT_STEP_MODULES "step.modules"
#define FACT_STEP_OPTIONS "step.options"
#define FACT_STEP_EXIT "step.exit" /* the worst task's code, 128 + N for signal N */
#define FACT_STEP_MOST_RESIDENT "step.most_resident" /* the largest process's peak */
/* Bytes of all tasks, as wait() reports them. */
#define FACT_STEP_STORAGE_READ "step.storage_read"
#define FACT_STEP_STORAGE_WRITTEN "step.storage_written"
#define FACT_STEP_COMPLETE "step.complete" /* "1" unless the step runs or its collector died */

/* One set of CPUs a task, with ";" between them. */
#define FACT_BIND_PLAN "bind.plan"
#define FACT_BIND_SEEN "bind.seen"         /* where its threads really ran */
#define FACT_BIND_DECISION "bind.decision" /* what was bound, or why not, as a phrase */

/* Reports show all facts that begin "node." as the machine's state. */
#define FACT_NODE_NAME "node.name"
#define FACT_NODE_CPU_MODEL "node.cpu_model"
#define FACT_NODE_GPU_MODEL "node.gpu_model"
#define FACT_NODE_CORES "node.cores"
#define FACT_NODE_MEMORY "node.memory"
#define FACT_NODE_TYPE "node.type" /* a machine's name, where an importer knows it */

/* Memory channels a socket that memory_bandwidth counts, where it may be fewer than there are. */
#define FACT_COUNTED_CHANNELS "counters.channels"

/* Prefixes. */
#define FACT_CEILING "ceiling." /* + a ceiling's name: the whole node's, from an importer */
#define FACT_MISSING "missing." /* + a metric's name: one of the MISSING_ reasons */
#define FACT_DROPPED "dropped." /* + a source's name: the number of impossible samples */
#define FACT_NOTE "note."       /* + any name: a sentence that the report passes on */
