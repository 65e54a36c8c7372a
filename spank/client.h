/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The plugin in srun, salloc and sbatch, where it runs as the user. */
#pragma once

#include "spank/settings.h"

void client_begin(void);

/* Prints the closing lines if this very command made a job and has seen it end. */
void client_end(const Settings *settings);
