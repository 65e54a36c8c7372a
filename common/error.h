/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The one error convention outside the plugin: a function that can fail takes a GError ** last and
 * returns false or NULL. The message names the action, the object and the cause. Only commands
 * print or exit. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Sets *error, unless error is NULL. */
void error_set(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same, followed by ": " and the text of errno, which it leaves unchanged. */
void error_set_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* For "return fail(error, ...)" in a function that returns bool. Macros, so that the compiler and
 * the analyzer see the result. */
#define fail(...) (error_set(__VA_ARGS__), false)
#define fail_errno(...) (error_set_errno(__VA_ARGS__), false)
