/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reading a job's environment. Its user can put anything there. */
#pragma once

/* The whole "NAME=VALUE", or NULL. */
const char *environment_entry(char *const *environment, const char *name);

/* The variable's value, or NULL if it is absent or empty. */
const char *environment_text(char *const *environment, const char *name);

/* The value if it is a whole number above 0, or else 0. */
long environment_count(char *const *environment, const char *name);

/* Adds up a list like "72(x2),36", one entry a node. Returns -1 if it is no such list. */
int environment_sum_nodes(const char *list, long *nodes, long *sum);
