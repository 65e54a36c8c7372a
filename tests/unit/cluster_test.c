/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/cluster/slow_nodes.h"
#include "report/cluster/times.h"
#include "report/cluster/trend.h"
#include "report/patterns/classify.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static double utc(const char *text)
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_utc();
    double seconds;
    g_assert_true(time_parse_stamp(text, zone, &seconds));
    return seconds;
}

static void test_times(void)
{
    static const char *const cases[][2] = {
        {"2027-01-31", "2027-01-31T00:00:00"},
        {"2027-01-31T08:15", "2027-01-31T08:15:00"},
        {"2027-01-31 08:15:30", "2027-01-31T08:15:30"},
        {"2027-01-31T08:15:30+02:00", "2027-01-31T06:15:30"},
        {"01/31/26", "2026-01-31T00:00:00"},
        {"01/31/2026", "2026-01-31T00:00:00"},
        {"01/31-08:15", "2027-01-31T08:15:00"},
        {"12.24", "2026-12-24T00:00:00"},
        {"0102", "2027-01-02T00:00:00"},
        {"1111", "2026-11-11T00:00:00"},
        {"010225", "2025-01-02T00:00:00"},
        {"08:15", "2027-03-10T08:15:00"},
        {"8:15 PM", "2027-03-10T20:15:00"},
        {"Today", "2027-03-10T00:00:00"},
        {"teatime", "2027-03-10T16:00:00"},
        {"tomorrow", "2027-03-11T00:00:00"},
        {"now", "2027-03-10T12:00:00"},
        {"now-60", "2027-03-10T11:59:00"},
        {"now+1hour", "2027-03-10T13:00:00"},
        {"now-1weeks", "2027-03-03T12:00:00"},
    };
    g_autoptr(GDateTime) now = g_date_time_new_utc(2027, 3, 10, 12, 0, 0);
    double seconds;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("%s", cases[i][0]);
        g_assert_true(time_parse(cases[i][0], now, &seconds, NULL));
        g_assert_cmpfloat(seconds, ==, utc(cases[i][1]));
    }
    static const char *const wrong[] = {"",       "2027-02-30", "31/01/27", "25:00",  "now-",
                                        "now-5m", "nowhere",    "2027",     "monday", "7"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
        g_test_message("%s", wrong[i]);
        g_assert_false(time_parse(wrong[i], now, &seconds, NULL));
    }
}

static void test_spans(void)
{
    double seconds;
    g_assert_true(age_parse("90d", &seconds, NULL) && seconds == 90 * 86400);
    g_assert_true(age_parse("1.5 Hours", &seconds, NULL) && seconds == 5400);
    g_assert_true(age_parse("0", &seconds, NULL) && seconds == 0);
    static const char *const wrong[] = {"90", "6m", "-1d", "d", "1e3d", "0x1d", "1 fortnight"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        g_assert_false(age_parse(wrong[i], &seconds, NULL));
    g_assert_true(elapsed_parse("2-03:04:05", &seconds) && seconds == 183845);
    g_assert_true(elapsed_parse("04:05", &seconds) && seconds == 245);
    g_assert_false(elapsed_parse("5", &seconds) || elapsed_parse("1:2:", &seconds) ||
                   elapsed_parse("-1:2:3", &seconds) || elapsed_parse("1:2:3:4", &seconds));
}

static Accounting *parse(const char *text, GError **error)
{
    g_autoptr(Input) input = input_new("saved", text, strlen(text));
    return accounting_parse(input, error);
}

static const char SAVED[] =
    "Jobs of last week\r\n"
    "JobID|JobName|User|State|Start|Elapsed|AllocCPUS|SubmitLine\r\n"
    "7|a|b|ann|REQUEUED|2027-01-02T10:00:00Z|01:00:00|2|sbatch\r\n"
    "7|two\nlines|ann|CANCELLED by 0|2027-01-02T11:02:00Z|02:00:00|2|a|b\r\n"
    "7.batch|batch||CANCELLED|2027-01-02T11:02:00Z|02:00:00|2|\r\n"
    "\r\n"
    "8_3|\"x|bob|COMPLETED|2027-01-02T10:00:00Z|1-00:00:00|2K|sbatch\r\n"
    "8_[4-9]|x|bob|PENDING|Unknown|00:00:00|1|sbatch\r\n"
    "9+1|x|bob|CANCELLED|None|00:00:00|0|sbatch\r\n";

static void test_claims(void)
{
    g_autoptr(Accounting) accounting = parse(SAVED, NULL);
    g_assert_cmpuint(accounting->charges->len, ==, 3);
    g_assert_cmpuint(accounting->skipped_lines, ==, 0);
    const double ten = utc("2027-01-02T10:00:01");
    g_assert_null(accounting_claim(accounting, &(Claim){"7", "", "bob", ten, true}));
    g_assert_null(accounting_claim(accounting, &(Claim){"7", "", "ann", ten + 1e7, true}));
    const Charge *second = accounting_claim(accounting, &(Claim){"7", "", "ann", ten + 3720, true});
    g_assert_cmpfloat(second->core_hours, ==, 4);
    g_assert_cmpstr(g_quark_to_string(second->state), ==, "CANCELLED");
    const Claim first = {"7", "", "ann", ten, false};
    g_assert_cmpfloat(accounting_claim(accounting, &first)->core_hours, ==, 2);
    g_assert_null(accounting_claim(accounting, &first));
    const Claim member = {"11", "8_3", NULL, ten - 7200, true};
    g_assert_cmpfloat(accounting_claim(accounting, &member)->core_hours, ==, 2048 * 24);
}

static void test_damaged_accounting(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 3000; round++) {
        g_autofree char *text = g_strdup(SAVED);
        for (int change = 0; change < 4; change++)
            text[g_rand_int_range(random, 0, sizeof SAVED - 1)] =
                "|\n,;\"-:9K \xff"[g_rand_int_range(random, 0, 12)];
        g_autoptr(GError) error = NULL;
        g_autoptr(Accounting) accounting = parse(text, &error);
        g_assert_true(!accounting != !error);
        for (guint c = 0; accounting && c < accounting->charges->len; c++)
            g_assert_cmpfloat(g_array_index(accounting->charges, Charge, c).core_hours, >=, 0);
    }
}

static void add_finding(Summary *summary, const char *pattern, double weight, double core_hours)
{
    const Finding finding = {pattern_find(pattern), .weight = weight, .core_hours = core_hours,
                             .evidence = "", .advice = ""};
    g_array_append_val(summary->whole->findings, finding);
}

static Summary *job_of_100_hours(void)
{
    Summary *summary = summary_new();
    summary->core_hours = 100;
    return summary;
}

static GBytes *encode(const Summary *summary, Entry *entry)
{
    g_autoptr(GVariant) both = g_variant_ref_sink(entry_encode(summary));
    g_autoptr(GVariant) array = g_variant_get_child_value(both, 0);
    GBytes *bytes = g_variant_get_data_as_bytes(array);
    g_assert_true(entry_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), entry));
    return bytes;
}

static void test_lost(void)
{
    Entry entry;
    g_autoptr(Summary) mixed = job_of_100_hours();
    add_finding(mixed, "scalar-code", 0.75, 50);
    add_finding(mixed, "idle", 0.25, 25);
    add_finding(mixed, "memory-overrequest", 0, 500);
    g_autoptr(GBytes) first = encode(mixed, &entry);
    g_assert_cmpfloat(entry.numbers.values[VALUE_LOST], ==, 0.25);
    g_assert_cmpfloat(entry.numbers.values[VALUE_TUNABLE], ==, 0.5);
    g_assert_cmpstr(entry.cause->name, ==, "idle");
    g_assert_cmpstr(entry.texts[TEXT_REQUESTS], ==, "memory-overrequest ");

    g_autoptr(Summary) at_limit = job_of_100_hours();
    add_finding(at_limit, "memory-bandwidth", 0.8, 5);
    add_finding(at_limit, "idle", 0.2, 20);
    g_autoptr(GBytes) second = encode(at_limit, &entry);
    g_assert_cmpfloat(entry.numbers.values[VALUE_LOST], ==, 0);
    g_assert_cmpfloat(entry.numbers.values[VALUE_TUNABLE], ==, 0);
}

static GBytes *job_on_nodes(const double *speeds, Entry *entry)
{
    static const char *const names[] = {"always", "once", "sound"};
    g_autoptr(Summary) summary = job_of_100_hours();
    add_finding(summary, "idle", 1, 100);
    for (size_t n = 0; n < G_N_ELEMENTS(names); n++)
        g_array_append_vals(summary->node_speeds, &(NodeSpeed){names[n], speeds[n]}, 1);
    return encode(summary, entry);
}

static void test_damaged_entries(void)
{
    Entry entry;
    g_autoptr(GBytes) sound = job_on_nodes((double[]){1, 1, 1}, &entry);
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    const int size = (int)g_bytes_get_size(sound);
    for (int round = 0; round < 20000; round++) {
        const int length = round % 2 ? size : g_rand_int_range(random, 1, size);
        g_autofree guint8 *bytes = g_memdup2(g_bytes_get_data(sound, NULL), length);
        bytes[g_rand_int_range(random, 0, length)] = (guint8)g_rand_int(random);
        if (!entry_decode(bytes, length, &entry))
            continue;
        g_assert_false(entry.numbers.core_hours < 0 || isinf(entry.numbers.core_hours));
        g_assert_false(entry.numbers.values[VALUE_LOST] > 1);
        NodeSpeed node = {0};
        for (guint32 n = 0; n < entry.numbers.node_count; n++) {
            entry_next_node(&entry, n, &node);
            g_assert_true((const guint8 *)node.name + strlen(node.name) < bytes + length);
        }
    }
}

static void test_slow_nodes(void)
{
    g_autoptr(GHashTable) histories = node_histories_new();
    for (guint32 job = 0; job < 5; job++) {
        Run run = {0};
        g_autoptr(GBytes) bytes = job_on_nodes(
            (double[]){job == 3 ? 0.7 : 0.8, job == 0 ? 0.1 : 1, 0.98}, &run.row.entry);
        node_histories_add(histories, &run, job);
        g_autoptr(GPtrArray) slow = slow_nodes_find(histories);
        g_assert_cmpuint(slow->len, ==, job >= 2);
    }
    g_autoptr(GPtrArray) slow = slow_nodes_find(histories);
    const NodeHistory *node = slow->pdata[0];
    g_assert_cmpstr(node->name, ==, "always");
    g_assert_cmpuint(node->slowest_run, ==, 3);
}

static void test_trend_keeps_all_hours(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 200; round++) {
        const double first = g_rand_double_range(random, 1e9, 2e9);
        const double length = pow(10, g_rand_double_range(random, 0, 9));
        Trend *trend = trend_new(first, first + length, 2);
        for (guint job = 0; job < 20; job++) {
            const double before = g_rand_double_range(random, 0, 0.99 * length);
            trend_add(trend, job % 2, first + before, (length - before) * (job % 3) / 2, 5, 1);
        }
        double hours = 0;
        for (guint period = 0; period < trend->periods; period++)
            hours += trend_sum(trend, trend->core_hours, period);
        g_assert_cmpfloat_with_epsilon(hours, 100, 1e-6);
        g_assert_cmpuint(trend->periods, <=, 64);
        trend_free(trend);
    }
}

static GVariant *misbehave(const char *name, size_t task G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    if (strcmp(name, "dies") == 0)
        raise(SIGKILL);
    if (strcmp(name, "hangs") == 0)
        pause();
    const bool is_confined = setuid(getuid() + 1) < 0 && !isatty(STDERR_FILENO);
    return g_variant_new_printf("%u %s", getuid(), is_confined ? "confined" : "free");
}

static bool keep_reply(size_t task, GVariant *reply, const char *failure, void *data,
                       GError **error G_GNUC_UNUSED)
{
    char **outcomes = data;
    g_assert_null(outcomes[task]);
    outcomes[task] = g_strdup(reply ? g_variant_get_string(reply, NULL) : failure);
    return true;
}

static void ignore_progress(const char *activity G_GNUC_UNUSED, size_t done, size_t total)
{
    g_assert_cmpuint(done, <=, total);
}

static void test_workers(void)
{
    enum {
        TASKS = 40,
        DIES = 3,
        HANGS = 5,
    };
    g_autofree char *store = g_dir_make_tmp(NULL, NULL);
    g_autofree char *home = g_build_filename(store, "1", NULL);
    g_mkdir(home, 0700);
    g_autoptr(GArray) folders = folder_array_new();
    for (int task = 0; task < TASKS; task++) {
        const Folder folder = {g_strdup(task == DIES    ? "1/dies"
                                        : task == HANGS ? "1/hangs"
                                                        : "1/2"),
                               .owner = getuid() == 0 && task < 30 ? 64001 : getuid()};
        g_array_append_val(folders, folder);
    }
    g_auto(GStrv) outcomes = g_new0(char *, TASKS + 1);
    g_assert_true(workers_run(&(Workers){store, 2, ignore_progress},
                              &(Chore){"", "s", misbehave, keep_reply, outcomes}, folders, NULL));
    for (int task = 0; task < TASKS; task++) {
        g_autofree char *usual =
            g_strdup_printf("%u confined", g_array_index(folders, Folder, task).owner);
        g_assert_nonnull(strstr(outcomes[task], task == DIES    ? "died"
                                                : task == HANGS ? "took more than"
                                                                : usual));
    }
    g_rmdir(home);
    g_rmdir(store);
}

int main(int argc, char **argv)
{
    g_setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", TRUE);
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/cluster/times", test_times);
    g_test_add_func("/cluster/spans", test_spans);
    g_test_add_func("/cluster/claims", test_claims);
    g_test_add_func("/cluster/damaged-accounting", test_damaged_accounting);
    g_test_add_func("/cluster/lost", test_lost);
    g_test_add_func("/cluster/damaged-entries", test_damaged_entries);
    g_test_add_func("/cluster/slow-nodes", test_slow_nodes);
    g_test_add_func("/cluster/trend", test_trend_keeps_all_hours);
    g_test_add_func("/cluster/workers", test_workers);
    return g_test_run();
}
