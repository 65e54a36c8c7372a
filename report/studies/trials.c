/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/studies/trials.h"

#include "report/render/wording.h"

#include <string.h>

static void trial_free(void *data)
{
    Trial *trial = data;
    g_array_unref(trial->state);
    g_array_unref(trial->kernels);
    g_free(trial);
}

Trials *trials_new(bool split_steps)
{
    Trials *trials = g_new(Trials, 1);
    *trials = (Trials){g_ptr_array_new_with_free_func(trial_free), g_ptr_array_new(), split_steps,
                       g_string_chunk_new(4096)};
    return trials;
}

void trials_free(Trials *trials)
{
    if (!trials)
        return;
    g_ptr_array_unref(trials->list);
    g_ptr_array_unref(trials->left_out);
    g_string_chunk_free(trials->strings);
    g_free(trials);
}

const char *trials_keep(Trials *trials, const char *text)
{
    return text ? g_string_chunk_insert_const(trials->strings, text) : NULL;
}

const char *trial_fact(const Trial *trial, const char *name)
{
    for (guint i = 0; i < trial->state->len; i++) {
        const Fact *fact = &g_array_index(trial->state, Fact, i);
        if (strcmp(fact->name, name) == 0)
            return fact->value;
    }
    return NULL;
}

static bool is_script(const Part *step)
{
    return !g_ascii_isdigit(step->name[0]);
}

/* The step with the most core-time; a batch script only if it is the only one. Or NULL. */
static const Part *main_step(const Summary *summary)
{
    const Part *main = NULL;
    for (guint s = 0; s < summary->steps->len; s++) {
        const Part *step = summary->steps->pdata[s];
        if (!main || is_script(main) ||
            (!is_script(step) && step->cores * step->elapsed > main->cores * main->elapsed))
            main = step;
    }
    return main;
}

static const char *find_machine(Trials *trials, const Trial *trial, const Machine *machine)
{
    const char *model = trial_fact(trial, "cpu_model");
    if (machine)
        return trials_keep(trials, machine->name);
    return model ? model : trial_fact(trial, "cluster");
}

static Trial *add_part(Trials *trials, const Summary *summary, const Part *part, const char *id,
                       const char *folder)
{
    const Part *step = part == summary->whole ? main_step(summary) : part;
    Trial *trial = g_new(Trial, 1);
    *trial = (Trial){
        .id = trials_keep(trials, id),
        .name = trials_keep(trials, summary->name),
        .label = trials_keep(trials, summary->label),
        .command = trials_keep(trials, step ? step->command : NULL),
        .origin = trials_keep(trials, summary->origin),
        .folder = trials_keep(trials, folder),
        .position = trials->list->len + 1,
        .start = summary->start,
        .nodes = part->nodes,
        .cores = part->cores,
        .tasks = part->tasks,
        .gpus = part_runs_on_gpus(part) ? part->gpus : 0,
        .kernels_only = part->kernels_only,
        .domain_cores = part->machine ? machine_domain_cores(part->machine) : 0,
        .state = g_array_new(FALSE, FALSE, sizeof(Fact)),
        .whole = sample_of(part, NULL),
        .kernels = g_array_new(FALSE, FALSE, sizeof(Sample)),
    };
    for (guint i = 0; i < summary->node_state->len; i++) {
        const Fact *fact = &g_array_index(summary->node_state, Fact, i);
        const Fact kept = {trials_keep(trials, fact->name), trials_keep(trials, fact->value)};
        g_array_append_val(trial->state, kept);
    }
    trial->machine =
        find_machine(trials, trial, trial->gpus && part->gpu ? part->gpu : part->machine);
    g_ptr_array_add(trials->list, trial);
    return trial;
}

static void add_whole(Trials *trials, const Summary *summary, const char *folder)
{
    const Trial *trial = add_part(trials, summary, summary->whole, job_title(summary), folder);
    for (guint r = 0; r < summary->regions->len; r++) {
        const Part *region = summary->regions->pdata[r];
        const Sample kernel = sample_of(region, trials_keep(trials, region->name));
        if (region->elapsed > 0)
            g_array_append_val(trial->kernels, kernel);
    }
}

static bool same_program(const char *one, const char *other)
{
    if (!one || !other)
        return one == other;
    const size_t length = strcspn(one, " ");
    return length == strcspn(other, " ") && strncmp(one, other, length) == 0;
}

/* The steps (Part *) that are runs of their own; none if the job is one run. Steps without dates
 * are what an importer found in one file. */
static GPtrArray *separate_steps(const Trials *trials, const Summary *summary)
{
    GPtrArray *steps = g_ptr_array_new();
    const Part *main = main_step(summary);
    bool separate = isnan(summary->start) && summary->steps->len > 1;
    for (guint s = 0; s < summary->steps->len; s++) {
        Part *step = summary->steps->pdata[s];
        if (is_script(step) || !same_program(step->command, main->command))
            continue;
        g_ptr_array_add(steps, step);
        separate |=
            trials->split_steps && (step->cores != main->cores || step->tasks != main->tasks);
    }
    if (!separate)
        g_ptr_array_set_size(steps, 0);
    return steps;
}

void trials_add(Trials *trials, const Summary *summary, const char *folder)
{
    if (!summary_ended_well(summary) || !(summary->whole->elapsed > 0)) {
        g_autofree char *message =
            g_strdup_printf("job %s is not a whole run: %s", job_title(summary),
                            summary_ended_well(summary) ? "it took no time" : summary->state);
        g_ptr_array_add(trials->left_out, (char *)trials_keep(trials, message));
        return;
    }
    g_autoptr(GPtrArray) steps = separate_steps(trials, summary);
    for (guint s = 0; s < steps->len; s++) {
        const Part *step = steps->pdata[s];
        g_autofree char *id = g_strjoin(".", job_title(summary), step->name, NULL);
        if (step->elapsed > 0)
            add_part(trials, summary, step, id, folder);
    }
    if (steps->len == 0)
        add_whole(trials, summary, folder);
}

guint trials_drop_copies(GPtrArray *trials)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const guint before = trials->len;
    guint kept = 0;
    for (guint i = 0; i < before; i++) {
        Trial *trial = trials->pdata[i];
        const double *values = trial->whole.values;
        /* A run without a date has only its figures to be known by. */
        char *key = isnan(trial->start)
                        ? g_strdup_printf("%d %a %a %a", trial->cores, values[TRAIT_SECONDS],
                                          values[TRAIT_FLOP_RATE], values[TRAIT_BANDWIDTH])
                        : g_strdup_printf("%s %a", trial->id, trial->start);
        if (g_hash_table_add(seen, key))
            trials->pdata[kept++] = trial;
    }
    g_ptr_array_set_size(trials, (gint)kept);
    return before - kept;
}
