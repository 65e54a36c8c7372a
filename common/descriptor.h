/* SPDX-License-Identifier: GPL-3.0-or-later */
/* File descriptors that close themselves: "g_auto(Descriptor) fd = open(...)". */
#pragma once

#include <errno.h>
#include <glib.h>
#include <unistd.h>

typedef int Descriptor;

/* Ignores -1 and leaves errno unchanged. */
static inline void descriptor_close(Descriptor fd)
{
    const int saved_errno = errno;
    if (fd >= 0)
        close(fd);
    errno = saved_errno;
}

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Descriptor, descriptor_close, -1)
