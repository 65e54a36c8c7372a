/* SPDX-License-Identifier: GPL-3.0-or-later */
#pragma once

#include <stddef.h>

/* Sorts the values. NAN if there are none. */
double median_of(double *values, size_t count);
