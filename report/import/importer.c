/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/import/importer.h"

/* Two of 100,000 jobs share an id with a chance of one in 50,000. */
#define ID_DIGITS 12

GPtrArray *importer_add_job(GPtrArray *jobs)
{
    GPtrArray *job = g_ptr_array_new_with_free_func((GDestroyNotify)record_free);
    g_ptr_array_add(jobs, job);
    return job;
}

Record *importer_add_record(GPtrArray *job, const char *origin, const char *job_id, unsigned step)
{
    Record *record = record_new();
    record_set_fact(record, FACT_JOB_ORIGIN, origin);
    record_set_fact(record, FACT_JOB_ID, job_id);
    record_set_number(record, FACT_STEP_ID, step);
    record_set_fact(record, FACT_STEP_COMPLETE, "1");
    g_ptr_array_add(job, record);
    return record;
}

char *importer_job_id(const char *origin, GChecksum *measurements)
{
    return g_strdup_printf("%s-%.*s", origin, ID_DIGITS, g_checksum_get_string(measurements));
}

void importer_put(Record *record, Column column, double value)
{
    if (isfinite(value))
        record_put(record, record_add_column(record, column), value);
}

void importer_set_cpus(Record *record, const char *fact, const Bitmap *cpus)
{
    g_autofree char *list = NULL;
    if (hwloc_bitmap_list_asprintf(&list, cpus) > 0)
        record_set_fact(record, fact, list);
}
