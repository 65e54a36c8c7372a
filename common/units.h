/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Numbers as people read them, the same in every locale. The text is returned by value, so that
 * quantity(x, "B/s").text can be an argument of printf. NAN gives "-". */
#pragma once

typedef struct {
    char text[40];
} Text;

/* Three significant digits with a prefix: "63.6 GB/s", "1.20 Tflop/s". It takes the units of the
 * metric table; "1" and "cpu" give a bare number, "s" a duration, "B" binary prefixes. */
Text quantity(double value, const char *unit);

/* A share from 0 to 1 as "87%", or "0.4%" where it would otherwise read as none. */
Text percent(double share);

/* "0.25 s", "42 s", "10 min 7 s", "3 h 5 min", "2 d 4 h". */
Text duration(double seconds);
