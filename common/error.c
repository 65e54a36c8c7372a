/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "common/error.h"

#include <errno.h>

static GQuark error_domain(void)
{
    return g_quark_from_static_string("nperf");
}

void error_set(GError **error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    g_set_error_literal(error, error_domain(), 0, message);
}

void error_set_errno(GError **error, const char *format, ...)
{
    const int cause = errno;
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    g_set_error(error, error_domain(), cause, "%s: %s", message, g_strerror(cause));
    errno = cause;
}
