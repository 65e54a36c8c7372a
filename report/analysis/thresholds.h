/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The numbers that decide verdicts. They stand in etc/thresholds.conf and nowhere else. */
#pragma once

#include <glib.h>

typedef struct thresholds Thresholds;

/* Reads the shipped file, then the site's if there is one. That may only have known keys. */
Thresholds *thresholds_load(const char *site_file, GError **error);
void thresholds_free(Thresholds *thresholds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Thresholds, thresholds_free)

/* name is "section.key", and must be in the shipped file. */
double threshold(const Thresholds *thresholds, const char *name);
