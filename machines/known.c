/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The user's own machine files: measured once and kept. */
#include "common/descriptor.h"
#include "common/error.h"
#include "machines/machine_file.h"
#include "machines/measure.h"

#include <fcntl.h>
#include <sys/file.h>

enum {
    LOCK_WAIT_SECONDS = 120,
    LOCK_POLLS_A_SECOND = 10,
};

static char *path_in_user_folder(const char *name, const char *ending, GError **error)
{
    g_autofree char *folder = catalog_user_folder();
    if (g_mkdir_with_parents(folder, 0700) != 0) {
        error_set_errno(error, "cannot make the folder %s", folder);
        return NULL;
    }
    return g_strdup_printf("%s/%s%s", folder, name, ending);
}

char *machine_keep(const Machine *machine, GError **error)
{
    g_autofree char *path = path_in_user_folder(machine->name, ".xml", error);
    g_autoptr(GString) xml = machine_to_xml(machine);
    if (!path || !g_file_set_contents(path, xml->str, (gssize)xml->len, error))
        return NULL;
    return g_steal_pointer(&path);
}

const Machine *machine_for_bench(Catalog *catalog, const Bench *bench)
{
    const Machine *machine =
        catalog_match(catalog, bench->layout->cpu_model, bench->layout->cores, NULL);
    if (!machine || !machine->measured)
        return machine;

    /* Only the user's own file can be replaced by one for more cores. */
    g_autofree char *own = catalog_user_folder();
    const bool too_few_cores = isnan(machine_ceiling(machine, CEILING_MEMORY, bench->domain_cores));
    return too_few_cores && g_str_has_prefix(machine->path, own) ? NULL : machine;
}

bool inside_slurm_job(void)
{
    return g_getenv("SLURM_JOB_ID") || g_getenv("SLURM_JOBID");
}

/* Without a CPU model, no job would ever be matched with the file. */
static bool is_unknown(const Config *config, const Bench *bench)
{
    g_autoptr(Catalog) catalog = catalog_new(config);
    return bench->layout->cpu_model && !machine_for_bench(catalog, bench);
}

bool machine_needs_measuring(const Config *config)
{
    g_autoptr(Bench) bench = inside_slurm_job() ? NULL : bench_new(NULL);
    return bench && is_unknown(config, bench);
}

/* Goes on without the lock where the file system has none. */
static bool wait_for_lock(int file, const char *path, GError **error)
{
    for (int polls = 0; flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; polls++) {
        if (polls == LOCK_WAIT_SECONDS * LOCK_POLLS_A_SECOND)
            return fail(error, "another nperf has held %s for %d s", path, LOCK_WAIT_SECONDS);
        g_usleep(G_USEC_PER_SEC / LOCK_POLLS_A_SECOND);
    }
    return true;
}

bool machine_ensure_known(const Config *config, GError **error)
{
    if (inside_slurm_job())
        return true;
    g_autoptr(Bench) bench = bench_new(error);
    if (!bench || !is_unknown(config, bench))
        return bench != NULL;

    g_autofree char *lock_path = path_in_user_folder(".lock", "", error);
    if (!lock_path)
        return false;
    g_auto(Descriptor) lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0)
        return fail_errno(error, "cannot open %s", lock_path);
    if (!wait_for_lock(lock, lock_path, error))
        return false;
    if (!is_unknown(config, bench))
        return true;

    g_autoptr(Machine) machine = machine_measure(bench, NULL, error);
    g_autofree char *path = machine ? machine_keep(machine, error) : NULL;
    return path != NULL;
}
