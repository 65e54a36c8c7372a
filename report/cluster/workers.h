/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Records are written by users, so only child processes read them. A child of root becomes the
 * owner of its folders, and holds no capability even if that is root. It has no terminal and no
 * open file, and limits on its time and memory. If it dies or hangs, one folder is lost. */
#pragma once

#include "report/cluster/scan.h"

/* Told how far some long work has come. */
typedef void (*Progress)(const char *activity, size_t done, size_t total);

typedef struct {
    const char *store;
    double timeout; /* seconds for each folder */
    Progress progress;
} Workers;

typedef struct {
    const char *activity;
    const char *reply_type; /* of a GVariant */

    /* In a child, whose working directory holds the folder under that name. Returns a floating
     * reference. */
    GVariant *(*work)(const char *name, size_t task, void *data);

    /* In the parent, once for each task and in any order. The reply has the right type and may hold
     * anything. If it is NULL, failure says why. Returning false ends all work. */
    bool (*take)(size_t task, GVariant *reply, const char *failure, void *data, GError **error);
    void *data;
} Chore;

/* Task i concerns the i-th Folder. It is quickest where one user's folders stand together. */
bool workers_run(const Workers *workers, const Chore *chore, const GArray *folders, GError **error);
