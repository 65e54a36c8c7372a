/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/cluster/run.h"

#include <string.h>

const char *dimension_name(Dimension dimension)
{
    static const char *const names[DIMENSION_COUNT] = {
        "user", "account", "partition", "application", "machine", "pattern", "state"};
    return names[dimension];
}

const Charge *run_claim(const IndexRow *row, Accounting *accounting, uid_t store_owner)
{
    if (!accounting)
        return NULL;
    const Claim claim = {
        .id = row->entry.texts[TEXT_ID],
        .alias = row->entry.texts[TEXT_ALIAS],
        .user = owner_is_trusted(row->owner, store_owner) ? NULL : user_name(row->owner),
        .start = row->entry.numbers.start,
        .is_last = row->is_last,
    };
    return accounting_claim(accounting, &claim);
}

static void correct_name(Run *run, Dimension dimension, GQuark name)
{
    if (name)
        run->names[dimension] = g_quark_to_string(name);
}

static void correct_number(double *number, double charged)
{
    if (!isnan(charged))
        *number = charged;
}

/* Returns the share of the charged time that was measured. A job may have only one step measured,
 * and what that lost says nothing of the rest. */
static double apply_charge(Run *run, const Charge *charge)
{
    const double measured = fmin(run->elapsed / charge->elapsed, 1);
    correct_name(run, BY_USER, charge->user);
    correct_name(run, BY_ACCOUNT, charge->account);
    correct_name(run, BY_PARTITION, charge->partition);
    correct_name(run, BY_STATE, charge->state);
    correct_number(&run->start, charge->start);
    correct_number(&run->span, charge->span);
    correct_number(&run->elapsed, charge->elapsed);
    correct_number(&run->time_limit, charge->time_limit);
    run->core_hours = charge->core_hours;
    return measured;
}

void run_resolve(Run *run, uid_t store_owner)
{
    const Entry *entry = &run->row.entry;
    const bool names_user =
        owner_is_trusted(run->row.owner, store_owner) && *entry->texts[TEXT_USER];
    run->names[BY_USER] = names_user ? entry->texts[TEXT_USER] : user_name(run->row.owner);
    run->names[BY_ACCOUNT] = entry->texts[TEXT_ACCOUNT];
    run->names[BY_PARTITION] = entry->texts[TEXT_PARTITION];
    run->names[BY_APPLICATION] = entry->texts[TEXT_APPLICATION];
    run->names[BY_MACHINE] = entry->texts[TEXT_MACHINE];
    run->names[BY_PATTERN] = entry->verdict->name;
    run->names[BY_STATE] = entry->texts[TEXT_STATE];
    run->start = entry->numbers.start;
    run->span = fmax(run_value(run, VALUE_SPAN), 0);
    run->elapsed = run_value(run, VALUE_ELAPSED);
    run->time_limit = run_value(run, VALUE_TIME_LIMIT);
    run->core_hours = fmax(entry->numbers.core_hours, 0);
    const double measured = run->charge ? apply_charge(run, run->charge) : 1;
    run->lost = fmax(run_value(run, VALUE_LOST), 0) * measured * run->core_hours;
    run->tunable = fmax(run_value(run, VALUE_TUNABLE), 0) * measured * run->core_hours;
}

void run_free(Run *run)
{
    remedy_free(run->remedy);
    g_free(run->page);
    g_free(run);
}

const char *run_title(const Run *run)
{
    const char *const *texts = run->row.entry.texts;
    return *texts[TEXT_ALIAS] ? texts[TEXT_ALIAS] : texts[TEXT_ID];
}

bool filter_passes_name(const Filter *filter, Dimension dimension, const char *name)
{
    char **wanted = filter->names[dimension];
    if (!wanted)
        return true;
    while (name && *wanted &&
           (dimension == BY_USER ? strcmp : g_ascii_strcasecmp)(*wanted, name) != 0)
        wanted++;
    return name && *wanted;
}

/* As sacct does, it takes all of a job that ran at any time in the period. */
static bool passes_time(const Filter *filter, double start, double span)
{
    return (isnan(filter->since) || start + fmax(span, 0) >= filter->since) &&
           (isnan(filter->until) || start <= filter->until);
}

/* A finding on the requests is hardly ever the verdict. */
static bool has_request(const Filter *filter, const Run *run)
{
    for (char **wanted = filter->names[BY_PATTERN]; *wanted; wanted++) {
        const char *found = strstr(run->row.entry.texts[TEXT_REQUESTS], *wanted);
        if (found && found[strlen(*wanted)] == ' ')
            return true;
    }
    return false;
}

bool filter_passes_run(const Filter *filter, const Run *run)
{
    for (Dimension d = 0; d < DIMENSION_COUNT; d++) {
        if (!filter_passes_name(filter, d, run->names[d]) &&
            !(d == BY_PATTERN && has_request(filter, run)))
            return false;
    }
    return passes_time(filter, run->start, run->span);
}

bool filter_passes_charge(const Filter *filter, const Charge *charge)
{
    const GQuark names[] = {[BY_USER] = charge->user,
                            [BY_ACCOUNT] = charge->account,
                            [BY_PARTITION] = charge->partition};
    for (Dimension d = 0; d < G_N_ELEMENTS(names); d++) {
        if (filter->names[d] && names[d] &&
            !filter_passes_name(filter, d, g_quark_to_string(names[d])))
            return false;
    }
    return isnan(charge->start) || passes_time(filter, charge->start, charge->span);
}

const char *filter_only_user(const Filter *filter)
{
    char **users = filter->names[BY_USER];
    return users && users[0] && !users[1] ? users[0] : NULL;
}
