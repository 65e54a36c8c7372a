/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Bringing the index up to date with the store. */
#pragma once

#include "report/analysis/analyzer.h"
#include "report/cluster/array.h"
#include "report/cluster/index.h"

/* Reads the folders that are new or have changed, here or, unless array is NULL, in a job array.
 * Forgets those that are gone or that the user may no longer read. */
bool update_index(Index *index, const Workers *workers, Analyzer *analyzer, const ArrayPlan *array,
                  GError **error);

/* Only forgets the jobs of users whose folders can no longer be read. */
bool update_access(Index *index, const char *store, GError **error);

/* What a task of that array does. */
bool update_serve(const char *argument, const Workers *workers, Analyzer *analyzer, GError **error);
