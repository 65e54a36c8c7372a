/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/recent.h"

#include <math.h>

enum {
    FEWEST_VOTES = 4
};

void poll_add(Poll *poll, bool yes, double most)
{
    const double kept = poll->all >= most ? 1 - 1 / most : 1;
    *poll = (Poll){poll->yes * kept + yes, poll->all * kept + 1};
}

double poll_share(Poll poll)
{
    return poll.all >= FEWEST_VOTES ? poll.yes / poll.all : NAN;
}

void recent_add(Recent *recent, double value)
{
    recent->values[recent->count++ % RECENT] = value;
}

double recent_most(const Recent *recent)
{
    double most = 0;
    for (size_t i = 0; i < RECENT; i++)
        most = fmax(most, recent->values[i]);
    return most;
}

double recent_mean(const Recent *recent)
{
    double sum = 0;
    for (size_t i = 0; i < RECENT; i++)
        sum += recent->values[i];
    return sum / fmin((double)recent->count, RECENT);
}
