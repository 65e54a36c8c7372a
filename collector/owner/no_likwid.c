/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Takes the place of likwid.c in "make WITH_LIKWID=0". */
#include "collector/owner/backend.h"

const Backend *likwid_backend(void)
{
    return NULL;
}
