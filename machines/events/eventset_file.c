/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads the files of event sets. */
#include "common/config.h"
#include "common/error.h"
#include "machines/events/eventset.h"

#include <math.h>
#include <string.h>

#define ARCHITECTURE "architecture"

enum {
    MAX_INCLUDE_DEPTH = 4,
    MAX_CHANNELS = 32
};

static void event_free(void *data)
{
    Event *event = data;
    g_free(event->name);
    g_free(event->options);
    g_free(event);
}

static void sum_clear(void *sum)
{
    g_array_unref(((Sum *)sum)->terms);
}

static Wheel wheel_new(void)
{
    return (Wheel){g_array_new(false, false, sizeof(Counter)),
                   g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
}

static EventSet *eventset_new(const char *path)
{
    EventSet *set = g_new0(EventSet, 1);
    set->name = g_path_get_basename(path);
    set->name[strcspn(set->name, ".")] = '\0';
    set->control_registers = g_array_new(false, false, sizeof(guint32));
    set->events = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, event_free);
    set->sums = g_array_new(false, false, sizeof(Sum));
    g_array_set_clear_func(set->sums, sum_clear);
    set->core = wheel_new();
    set->socket = wheel_new();
    return set;
}

void eventset_free(EventSet *set)
{
    if (!set)
        return;
    g_free(set->name);
    g_strfreev(set->likwid_names);
    g_clear_pointer(&set->cpu_models, g_regex_unref);
    g_array_unref(set->control_registers);
    g_hash_table_unref(set->events);
    g_array_unref(set->sums);
    g_array_unref(set->core.always);
    g_ptr_array_unref(set->core.turns);
    g_array_unref(set->socket.always);
    g_ptr_array_unref(set->socket.turns);
    g_free(set);
}

static GStrv keys_of(GKeyFile *file, const char *section)
{
    GStrv keys = g_key_file_get_keys(file, section, NULL, NULL);
    return keys ? keys : g_new0(char *, 1);
}

/* An absent key has no words. */
static GStrv words_of(GKeyFile *file, const char *section, const char *key)
{
    g_autofree char *value = g_key_file_get_value(file, section, key, NULL);
    return g_regex_split_simple("\\s+", value ? value : "", G_REGEX_RAW, 0);
}

/* Copies the keys that the file does not have itself. */
static void inherit(GKeyFile *file, GKeyFile *base)
{
    g_auto(GStrv) sections = g_key_file_get_groups(base, NULL);
    for (char **section = sections; *section; section++) {
        g_auto(GStrv) keys = keys_of(base, *section);
        for (char **key = keys; *key; key++) {
            g_autofree char *value = g_key_file_get_value(base, *section, *key, NULL);
            if (!g_key_file_has_key(file, *section, *key, NULL))
                g_key_file_set_value(file, *section, *key, value);
        }
    }
}

static bool read_includes(GKeyFile *file, const char *folder, GError **error)
{
    for (int depth = 0; depth <= MAX_INCLUDE_DEPTH; depth++) {
        g_autofree char *name = g_key_file_get_value(file, ARCHITECTURE, "include", NULL);
        if (!g_key_file_remove_key(file, ARCHITECTURE, "include", NULL))
            return true;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autoptr(GKeyFile) base = key_file_load(path, error);
        if (!base)
            return false;
        inherit(file, base);
    }
    return fail(error, "its includes nest more than %d deep", MAX_INCLUDE_DEPTH);
}

/* Leaves *number alone if the key is absent. */
static bool read_number(GKeyFile *file, const char *key, double max, double *number, GError **error)
{
    if (!g_key_file_has_key(file, ARCHITECTURE, key, NULL))
        return true;
    g_autoptr(GError) cause = NULL;
    *number = g_key_file_get_double(file, ARCHITECTURE, key, &cause);
    return (!cause && *number >= 0 && *number <= max) ||
           fail(error, "%s must be a number from 0 to %g", key, max);
}

static bool read_registers(EventSet *set, GKeyFile *file, GError **error)
{
    g_auto(GStrv) words = words_of(file, ARCHITECTURE, "control_registers");
    for (char **word = words; *word; word++) {
        guint64 address;
        if (!g_ascii_string_to_unsigned(*word, 16, 0, G_MAXUINT32, &address, error))
            return false;
        g_array_append_vals(set->control_registers, &(guint32){(guint32)address}, 1);
    }
    return true;
}

static bool read_architecture(EventSet *set, GKeyFile *file, int *channel_counters, GError **error)
{
    set->likwid_names = g_key_file_get_string_list(file, ARCHITECTURE, "likwid", NULL, error);
    if (!set->likwid_names)
        return false;
    g_autofree char *models = g_key_file_get_value(file, ARCHITECTURE, "cpu_models", NULL);
    if (models &&
        !(set->cpu_models = g_regex_new(models, G_REGEX_CASELESS | G_REGEX_RAW, 0, error)))
        return false;
    set->numa_channels = g_key_file_get_boolean(file, ARCHITECTURE, "numa_channels", NULL);
    set->socket_bandwidth = set->flops_per_cycle = INFINITY;
    double channels = 0, counters = 0;
    if (!read_number(file, "channels", MAX_CHANNELS, &channels, error) ||
        !read_number(file, "channel_counters", MAX_CHANNELS, &counters, error))
        return false;
    set->channels = (int)channels;
    *channel_counters = (int)MAX(channels, counters);
    return read_number(file, "socket_bandwidth", INFINITY, &set->socket_bandwidth, error) &&
           read_number(file, "flops_per_cycle", INFINITY, &set->flops_per_cycle, error) &&
           read_registers(set, file, error);
}

static void read_events(EventSet *set, GKeyFile *file)
{
    g_auto(GStrv) keys = keys_of(file, "events");
    for (char **key = keys; *key; key++) {
        g_autofree char *value = g_key_file_get_value(file, "events", *key, NULL);
        const size_t length = strcspn(value, ":");
        Event *event = g_new(Event, 1);
        *event = (Event){g_strndup(value, length), g_strdup(value + length)};
        g_hash_table_insert(set->events, g_strdup(*key), event);
    }
}

static const Event *find_event(const EventSet *set, const char *name, GError **error)
{
    const Event *event = name ? g_hash_table_lookup(set->events, name) : NULL;
    if (!event)
        error_set(error, "'%s' is not among the [events]", name ? name : "");
    return event;
}

/* Reads "2 a - b / 4 c" up to a "|" or the end, and leaves *cursor there. */
static bool read_terms(const EventSet *set, GArray *terms, char ***cursor, GError **error)
{
    Term term = {.weight = 1};
    for (char **word = *cursor;; word++) {
        char *end = NULL;
        const double factor = *word ? g_ascii_strtod(*word, &end) : 0;
        if (end && *end == '\0' && isfinite(factor)) {
            term.weight *= factor;
            word++;
        }
        if (!(term.event = find_event(set, *word, error)))
            return false;
        g_array_append_val(terms, term);
        *cursor = ++word;
        if (!*word || g_str_equal(*word, "|"))
            return true;
        if (strlen(*word) != 1 || !strchr("+-/", **word))
            return fail(error, "expected +, -, / or | instead of '%s'", *word);
        term.weight = **word == '-' ? -1 : 1;
        term.divides |= **word == '/';
    }
}

static bool read_metric(EventSet *set, GKeyFile *file, const char *key, GError **error)
{
    g_autofree char *name = g_strndup(key, strcspn(key, "."));
    Sum sum = {.part = -1};
    if (!metric_from_name(name, &sum.metric))
        return fail(error, "there is no such metric");
    if (strchr(key, '.') && (sum.part = set->part_counts[sum.metric]++) >= EVENTSET_MAX_PARTS)
        return fail(error, "a metric has at most %d parts", EVENTSET_MAX_PARTS);
    g_auto(GStrv) words = words_of(file, "metrics", key);
    for (char **word = words;; word++) {
        sum.terms = g_array_new(false, false, sizeof(Term));
        g_array_append_val(set->sums, sum);
        if (!read_terms(set, sum.terms, &word, error))
            return false;
        if (!*word)
            return true;
    }
}

static bool read_metrics(EventSet *set, GKeyFile *file, GError **error)
{
    g_auto(GStrv) keys = keys_of(file, "metrics");
    for (char **key = keys; *key; key++) {
        if (!read_metric(set, file, *key, error)) {
            g_prefix_error(error, "%s: ", *key);
            return false;
        }
    }
    return true;
}

/* Reads words like "loads:PMC0". A "*" in the counter stands for each memory channel. */
static bool read_group(const EventSet *set, GArray *group, GStrv words, bool socket_wide,
                       int channel_counters, GError **error)
{
    for (char **word = words; *word; word++) {
        g_auto(GStrv) fields = g_strsplit_set(*word, ":*", 3);
        Counter counter = {find_event(set, fields[0], error), "", socket_wide, -1};
        if (!counter.event)
            return false;
        if (!fields[1])
            return fail(error, "'%s' names no counter", *word);
        if (!fields[2]) {
            g_strlcpy(counter.counter, fields[1], sizeof counter.counter);
            g_array_append_val(group, counter);
        }
        while (fields[2] && ++counter.channel < channel_counters) {
            g_snprintf(counter.counter, sizeof counter.counter, "%s%d%s", fields[1],
                       counter.channel, fields[2]);
            g_array_append_val(group, counter);
        }
    }
    return true;
}

static bool read_wheel(EventSet *set, Wheel *wheel, GKeyFile *file, const char *section,
                       int channel_counters, GError **error)
{
    const bool socket_wide = wheel == &set->socket;
    g_auto(GStrv) always = words_of(file, section, "always");
    if (!read_group(set, wheel->always, always, socket_wide, channel_counters, error))
        return false;
    g_auto(GStrv) turns = words_of(file, section, "turns");
    for (char **turn = turns; *turn || wheel->turns->len == 0; turn += *turn != NULL) {
        GArray *group = g_array_new(false, false, sizeof(Counter));
        g_ptr_array_add(wheel->turns, group);
        if (*turn && !g_key_file_has_key(file, section, *turn, NULL))
            return fail(error, "[%s] has no group '%s'", section, *turn);
        g_auto(GStrv) words = *turn ? words_of(file, section, *turn) : g_new0(char *, 1);
        if (!read_group(set, group, words, socket_wide, channel_counters, error))
            return false;
        if (wheel->always->len + group->len > EVENTSET_MAX_COUNTERS / 2)
            return fail(error, "[%s] uses more than %d counters", section,
                        EVENTSET_MAX_COUNTERS / 2);
    }
    return true;
}

static bool read_set(EventSet *set, GKeyFile *file, const char *folder, GError **error)
{
    int channel_counters = 0;
    if (!read_includes(file, folder, error) ||
        !read_architecture(set, file, &channel_counters, error))
        return false;
    read_events(set, file);
    return read_metrics(set, file, error) &&
           read_wheel(set, &set->core, file, "core", channel_counters, error) &&
           read_wheel(set, &set->socket, file, "socket", channel_counters, error);
}

EventSet *eventset_load(const char *path, GError **error)
{
    g_autoptr(GKeyFile) file = key_file_load(path, error);
    if (!file)
        return NULL;
    g_autoptr(EventSet) set = eventset_new(path);
    g_autofree char *folder = g_path_get_dirname(path);
    if (!read_set(set, file, folder, error)) {
        g_prefix_error(error, "cannot read %s: ", path);
        return NULL;
    }
    return g_steal_pointer(&set);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(EventSet *const *)a)->name, (*(EventSet *const *)b)->name);
}

GPtrArray *eventsets_load(GError **error)
{
    g_autofree char *path = installed_path("share/nperf/events");
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    if (!folder)
        return NULL;
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func((GDestroyNotify)eventset_free);
    for (const char *name; (name = g_dir_read_name(folder));) {
        if (!g_str_has_suffix(name, ".events"))
            continue;
        g_autofree char *file = g_build_filename(path, name, NULL);
        EventSet *set = eventset_load(file, error);
        if (!set)
            return NULL;
        g_ptr_array_add(sets, set);
    }
    g_ptr_array_sort(sets, compare_names);
    return g_steal_pointer(&sets);
}
