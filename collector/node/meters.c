/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/node/meters.h"

#include "collector/node/formats.h"
#include "common/descriptor.h"

#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <net/if_arp.h>
#include <string.h>

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(glob_t, globfree)

typedef struct {
    ParseTotals parse; /* NULL for NFS_BYTES, which needs a second file */
    double unit;       /* of its counters, in base units */
    int count;
    Metric metrics[MAX_TOTALS];
} Kind;

static const Kind LUSTRE = {
    parse_lustre_stats, 1, 3, {METRIC_FS_READ, METRIC_FS_WRITE, METRIC_FS_METADATA}};
static const Kind NFS_BYTES = {NULL, 1, 2, {METRIC_FS_READ, METRIC_FS_WRITE}};
static const Kind NFS_METADATA = {parse_nfs_metadata, 1, 1, {METRIC_FS_METADATA}};
static const Kind INFINIBAND_IN = {parse_infiniband_counter, 4, 1, {METRIC_INFINIBAND_IN}};
static const Kind INFINIBAND_OUT = {parse_infiniband_counter, 4, 1, {METRIC_INFINIBAND_OUT}};
static const Kind ETHERNET_IN = {parse_counter, 1, 1, {METRIC_ETHERNET_IN}};
static const Kind ETHERNET_OUT = {parse_counter, 1, 1, {METRIC_ETHERNET_OUT}};
static const Kind PACKAGE = {parse_counter, 1e-6, 1, {METRIC_POWER_PACKAGE}};
static const Kind DRAM = {parse_counter, 1e-6, 1, {METRIC_POWER_DRAM}};

typedef struct {
    const Kind *kind;
    char *path;
    int fd;
    double range; /* at which its counter wraps; NAN if a fall can only be a reset */
    double totals[MAX_TOTALS];
} Meter;

struct meters {
    GArray *all; /* Meter */
    GString *text;
};

static void meter_clear(void *data)
{
    Meter *meter = data;
    g_free(meter->path);
    descriptor_close(meter->fd);
}

static Meter *add(Meters *meters, const Kind *kind, const char *folder, const char *name)
{
    const Meter meter = {kind, g_build_filename(folder, name, NULL), -1, NAN, {NAN, NAN, NAN}};
    g_array_append_val(meters->all, meter);
    return &g_array_index(meters->all, Meter, meters->all->len - 1);
}

static glob_t find(const char *folder, const char *pattern)
{
    g_autofree char *path = g_build_filename(folder, pattern, NULL);
    glob_t found = {0};
    glob(path, GLOB_BRACE, NULL, &found);
    return found;
}

static bool exists(const char *folder, const char *pattern)
{
    g_auto(glob_t) found = find(folder, pattern);
    return found.gl_pathc > 0;
}

/* Empty if it cannot be read. */
static char *read_attribute(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strchomp(text) : g_strdup("");
}

static void find_file_systems(Meters *meters, const char *root)
{
    g_auto(glob_t) lustre = find(root, "{sys/kernel/debug,proc/fs}/lustre/llite/*/stats");
    for (size_t i = 0; i < lustre.gl_pathc; i++)
        add(meters, &LUSTRE, lustre.gl_pathv[i], NULL);
    if (exists(root, "proc/net/rpc/nfs")) {
        add(meters, &NFS_METADATA, root, "proc/net/rpc/nfs");
        add(meters, &NFS_BYTES, root, "proc/self/mountstats");
    }
}

static void find_infiniband(Meters *meters, const char *root)
{
    g_auto(glob_t) ports = find(root, "sys/class/infiniband/*/ports/*/counters");
    for (size_t i = 0; i < ports.gl_pathc; i++) {
        add(meters, &INFINIBAND_IN, ports.gl_pathv[i], "port_rcv_data");
        add(meters, &INFINIBAND_OUT, ports.gl_pathv[i], "port_xmit_data");
    }
}

/* Bonds, bridges and VLANs repeat the traffic of the cards below them. A container has no card,
 * and then its lowest interfaces count. */
static void find_ethernet(Meters *meters, const char *root)
{
    const bool has_cards = exists(root, "sys/class/net/*/device");
    g_auto(glob_t) interfaces = find(root, "sys/class/net/*");
    for (size_t i = 0; i < interfaces.gl_pathc; i++) {
        const char *folder = interfaces.gl_pathv[i];
        if (has_cards ? !exists(folder, "device") : exists(folder, "lower_*"))
            continue;
        g_autofree char *type = read_attribute(folder, "type");
        if (g_str_equal(type, G_STRINGIFY(ARPHRD_ETHER))) {
            add(meters, &ETHERNET_IN, folder, "statistics/rx_bytes");
            add(meters, &ETHERNET_OUT, folder, "statistics/tx_bytes");
        }
    }
}

/* The zones "core" and "uncore" are parts of a package, and "psys" holds it. AMD's are named
 * intel-rapl too. */
static void find_energy(Meters *meters, const char *root)
{
    g_auto(glob_t) zones = find(root, "sys/class/powercap/intel-rapl:*");
    for (size_t i = 0; i < zones.gl_pathc; i++) {
        g_autofree char *name = read_attribute(zones.gl_pathv[i], "name");
        const bool is_package = g_str_has_prefix(name, "package-");
        if (!is_package && !g_str_equal(name, "dram"))
            continue;
        g_autofree char *range = read_attribute(zones.gl_pathv[i], "max_energy_range_uj");
        add(meters, is_package ? &PACKAGE : &DRAM, zones.gl_pathv[i], "energy_uj")->range =
            *range ? g_ascii_strtod(range, NULL) : NAN;
    }
}

Meters *meters_find(const char *root)
{
    Meters *meters = g_new(Meters, 1);
    *meters = (Meters){g_array_new(FALSE, FALSE, sizeof(Meter)), g_string_new(NULL)};
    g_array_set_clear_func(meters->all, meter_clear);
    find_file_systems(meters, root);
    find_infiniband(meters, root);
    find_ethernet(meters, root);
    find_energy(meters, root);
    return meters;
}

void meters_free(Meters *meters)
{
    if (!meters)
        return;
    g_array_unref(meters->all);
    g_string_free(meters->text, TRUE);
    g_free(meters);
}

bool meters_have(const Meters *meters, Metric metric)
{
    for (guint m = 0; m < meters->all->len; m++) {
        const Kind *kind = g_array_index(meters->all, Meter, m).kind;
        for (int i = 0; i < kind->count; i++) {
            if (kind->metrics[i] == metric)
                return true;
        }
    }
    return false;
}

void meters_open(Meters *meters)
{
    for (guint m = meters->all->len; m-- > 0;) {
        Meter *meter = &g_array_index(meters->all, Meter, m);
        meter->fd = open(meter->path, O_RDONLY | O_CLOEXEC);
        if (meter->fd < 0)
            g_array_remove_index(meters->all, m);
    }
    double ignored[METRIC_COUNT];
    meters_read(meters, ignored);
}

/* A file with one number ends with its first line, which saves a call. */
static bool read_text(const Meter *meter, GString *text)
{
    char block[16384];
    ssize_t length;
    g_string_truncate(text, 0);
    while ((length = pread(meter->fd, block, sizeof block, (off_t)text->len)) > 0) {
        g_string_append_len(text, block, length);
        if (g_ascii_isdigit(text->str[0]))
            break;
    }
    return length >= 0;
}

static void parse_text(const Meter *meter, const char *text, double totals[MAX_TOTALS])
{
    if (meter->kind->parse) {
        meter->kind->parse(text, totals);
        return;
    }
    g_autofree char *folder = g_path_get_dirname(meter->path);
    g_autofree char *mountinfo = read_attribute(folder, "mountinfo");
    parse_nfs_bytes(text, mountinfo, totals);
}

void meters_read(Meters *meters, double growth[METRIC_COUNT])
{
    bool begun[METRIC_COUNT] = {0};
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        growth[metric] = NAN;
    for (guint m = 0; m < meters->all->len; m++) {
        Meter *meter = &g_array_index(meters->all, Meter, m);
        double totals[MAX_TOTALS] = {NAN, NAN, NAN};
        if (read_text(meter, meters->text))
            parse_text(meter, meters->text->str, totals);
        for (int i = 0; i < meter->kind->count; i++) {
            const Metric metric = meter->kind->metrics[i];
            const double change = totals[i] - meter->totals[i];
            growth[metric] = (begun[metric] ? growth[metric] : 0) +
                             (change < 0 ? change + meter->range : change) * meter->kind->unit;
            begun[metric] = true;
            meter->totals[i] = totals[i];
        }
    }
}
