/* SPDX-License-Identifier: GPL-3.0-or-later */
/* This node's Slurm, from its own files. The controller is not asked: it may be down, and it knows
 * nothing of this node's files. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A line of plugstack.conf, or of a file that it includes, that names nperf's plugin. */
typedef struct {
    char *place; /* "FILE:LINE" */
    char *kind;  /* "optional" or "required", unless it is mistyped */
    char *path;  /* found in PluginDir, if it was relative */
    GStrv arguments;
} PluginLine;

typedef struct {
    char *sbatch, *slurmd; /* at least one is not NULL */
    char *plugstack;       /* NULL if no slurm.conf was found */
    GPtrArray *lines;      /* PluginLine */
    char *unreadable;      /* why a part of plugstack.conf could not be read; or NULL */
} Slurm;

/* NULL if Slurm is not installed. */
Slurm *slurm_find(void);
void slurm_free(Slurm *slurm);
