/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/studies/variants.h"

#include "report/render/wording.h"

#include <string.h>

enum {
    MAX_QUALIFIER = 24, /* bytes that may be added to a name to make it unique */
    COUNTING_GAPS = 10, /* numbers that may be missing among those of repeats */
};

/* "-02", "_run3" or "trial1" at the end; or all of the name that Caliper makes up for a file. */
static const char REPEAT_NUMBER[] = "(?:[-_./ ]r?|[-_./ ]?(?:run|rep|repeat|trial)[-_]?)(\\d{1,9})$"
                                    "|^\\d{6}-\\d{6}_\\d+_\\w+$";

/* Facts that differ from run to run of the same thing. */
static const char PASSING_FACT[] =
    "^(name|memory)$|(time|date|merit|dir|directory|hostlist|hosts?name|job_?id|seed|trial)$"
    "|(^|[._])([pu]id|fom)$";

/* Names that differ only in a number at their end. */
typedef struct {
    char *stem;
    guint64 count, least, greatest;
} Family;

typedef struct {
    GRegex *repeat_number, *passing_fact;
    GHashTable *passing;  /* what the second says of each name seen */
    GHashTable *families; /* by stem */
    GHashTable *members;  /* each name and folder of a trial to its Family */
} Sorter;

static void family_free(void *family)
{
    g_free(((Family *)family)->stem);
    g_free(family);
}

static void variant_free(void *data)
{
    Variant *variant = data;
    g_free(variant->name);
    g_ptr_array_unref(variant->trials);
    g_free(variant);
}

static void add_member(const Sorter *sorter, const char *name)
{
    g_autoptr(GMatchInfo) match = NULL;
    int start;
    if (!name || g_hash_table_contains(sorter->members, name) ||
        !g_regex_match(sorter->repeat_number, name, 0, &match))
        return;
    g_match_info_fetch_pos(match, 0, &start, NULL);
    g_autofree char *stem = g_strndup(name, (gsize)start);
    g_autofree char *digits = g_match_info_fetch(match, 1);
    const guint64 number = digits ? g_ascii_strtoull(digits, NULL, 10) : 0;
    Family *family = g_hash_table_lookup(sorter->families, stem);
    if (!family) {
        family = g_new(Family, 1);
        *family = (Family){g_steal_pointer(&stem), 0, number, number};
        g_hash_table_insert(sorter->families, family->stem, family);
    }
    family->count++;
    family->least = MIN(family->least, number);
    family->greatest = MAX(family->greatest, number);
    g_hash_table_insert(sorter->members, (char *)name, family);
}

/* Numbers that lie close together count repeats, while "n-256" and "n-512" are sizes. */
static const char *without_repeat(const Sorter *sorter, const char *name)
{
    const Family *family = g_hash_table_lookup(sorter->members, name);
    if (family && family->greatest - family->least <= 2 * family->count + COUNTING_GAPS)
        return family->stem;
    return name ? name : "";
}

static bool is_passing(const Sorter *sorter, const char *fact)
{
    void *known;
    if (!g_hash_table_lookup_extended(sorter->passing, fact, NULL, &known)) {
        known = g_regex_match(sorter->passing_fact, fact, 0, NULL) ? (char *)fact : NULL;
        g_hash_table_insert(sorter->passing, (char *)fact, known);
    }
    return known != NULL;
}

/* Equal strings of trials are the same pointer. A check is of its node, while a job may run on any.
 * A foreign file's command often names its own output, and so differs among repeats. */
static char *repeat_key(const Sorter *sorter, const Trial *trial)
{
    GString *key = g_string_new(NULL);
    const char *name = without_repeat(sorter, trial->name);
    const char *folder = without_repeat(sorter, trial->folder);
    g_string_printf(key, "%d %d %d %d %p %p\n", trial->gpus, trial->nodes, trial->cores,
                    trial->tasks, trial->label,
                    trial_is_check(trial) ? trial_fact(trial, "name") : NULL);
    if (!trial->label)
        g_string_append_printf(key, "%s\n%s\n%p", name, folder,
                               trial->folder ? NULL : trial->command);
    for (guint i = 0; i < trial->state->len; i++) {
        const Fact *fact = &g_array_index(trial->state, Fact, i);
        if (!is_passing(sorter, fact->name))
            g_string_append_printf(key, " %p=%p", fact->name, fact->value);
    }
    return g_string_free(key, FALSE);
}

/* The runs in one foreign file stay together. */
static char *job_key(const Sorter *sorter G_GNUC_UNUSED, const Trial *trial)
{
    return trial->folder ? g_strdup_printf("%p %p", trial->folder, trial->name)
                         : g_strdup_printf("%p %a", trial->id, trial->start);
}

static char *run_key(const Sorter *sorter G_GNUC_UNUSED, const Trial *trial)
{
    return g_strdup_printf("%p", (const void *)trial);
}

typedef char *Key(const Sorter *sorter, const Trial *trial);

static GPtrArray *group(const Sorter *sorter, const GPtrArray *trials, Key *key_of)
{
    GPtrArray *variants = g_ptr_array_new_with_free_func(variant_free);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < trials->len; i++) {
        g_autofree char *key = key_of(sorter, trials->pdata[i]);
        Variant *variant = g_hash_table_lookup(known, key);
        if (!variant) {
            variant = g_new0(Variant, 1);
            variant->trials = g_ptr_array_new();
            g_ptr_array_add(variants, variant);
            g_hash_table_insert(known, g_steal_pointer(&key), variant);
        }
        g_ptr_array_add(variant->trials, trials->pdata[i]);
    }
    return variants;
}

const char *variant_fact(const Variant *variant, const char *name)
{
    const char *value = trial_fact(variant_first(variant), name);
    for (guint i = 1; value && i < variant->trials->len; i++) {
        if (trial_fact(variant->trials->pdata[i], name) != value)
            return NULL;
    }
    return value;
}

static int by_name(const void *a, const void *b)
{
    return g_ascii_strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

/* A fact that only varies among the repeats of a variant is no difference. */
static bool tells_apart(const GPtrArray *variants, const char *name)
{
    const char *first = trial_fact(variant_first(variants->pdata[0]), name);
    bool differs = false;
    for (guint v = 0; v < variants->len; v++) {
        const char *value = variant_fact(variants->pdata[v], name);
        if (value != trial_fact(variant_first(variants->pdata[v]), name))
            return false;
        differs |= value != first;
    }
    return differs;
}

GPtrArray *variants_differences(const GPtrArray *variants)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint v = 0; v < variants->len; v++) {
        const GArray *state = variant_first(variants->pdata[v])->state;
        for (guint i = 0; i < state->len; i++) {
            char *name = (char *)g_array_index(state, Fact, i).name;
            if (g_hash_table_add(seen, name) && tells_apart(variants, name))
                g_ptr_array_add(names, name);
        }
    }
    g_ptr_array_sort(names, by_name);
    return names;
}

static char *plain_name(const Sorter *sorter, const Variant *variant)
{
    const Trial *first = variant_first(variant);
    if (first->label)
        return g_strdup(first->label);
    for (guint i = 1; i < variant->trials->len; i++) {
        if (((const Trial *)variant->trials->pdata[i])->name != first->name)
            return g_strdup(without_repeat(sorter, first->name));
    }
    return g_strdup(first->name ? first->name : "");
}

typedef enum {
    QUALIFIER_FOLDER,
    QUALIFIER_CORES,
    QUALIFIER_JOB, /* of a single run from the store */
    QUALIFIER_FACT,
    QUALIFIER_ID,
} Qualifier;

static char *qualifier_of(const Variant *variant, Qualifier qualifier, const char *fact)
{
    const Trial *first = variant_first(variant);
    switch (qualifier) {
    case QUALIFIER_FOLDER:
        return first->folder ? g_path_get_basename(first->folder) : NULL;
    case QUALIFIER_CORES:
        return g_strdup(counted(first->cores, "core").text);
    case QUALIFIER_JOB:
        return g_strdup(!first->folder && variant->trials->len == 1 ? first->id : NULL);
    case QUALIFIER_FACT:
        return g_strdup(variant_fact(variant, fact));
    default:
        return g_strdup(first->id);
    }
}

static void add_to_name(Variant *variant, const char *word)
{
    g_autofree char *name = variant->name;
    variant->name = g_strchug(g_strjoin(" ", name, word, NULL));
}

/* Adds a word to each name, if there is a short one for each and no two are the same. */
static bool qualify(const GPtrArray *namesakes, Qualifier qualifier, const char *fact)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint v = 0; v < namesakes->len; v++) {
        char *word = qualifier_of(namesakes->pdata[v], qualifier, fact);
        g_ptr_array_add(words, word);
        if (!word || strlen(word) > MAX_QUALIFIER || !g_hash_table_add(seen, word))
            return false;
    }
    for (guint v = 0; v < namesakes->len; v++)
        add_to_name(namesakes->pdata[v], words->pdata[v]);
    return true;
}

static void make_unique(const GPtrArray *namesakes)
{
    g_autoptr(GPtrArray) facts = variants_differences(namesakes);
    for (Qualifier qualifier = 0; qualifier <= QUALIFIER_ID; qualifier++) {
        for (guint f = 0; f < (qualifier == QUALIFIER_FACT ? facts->len : 1); f++) {
            if (qualify(namesakes, qualifier, qualifier == QUALIFIER_FACT ? facts->pdata[f] : NULL))
                return;
        }
    }
    for (guint v = 0; v < namesakes->len; v++) {
        g_autofree char *number = g_strdup_printf("#%u", v + 1);
        add_to_name(namesakes->pdata[v], number);
    }
}

static void name_variants(const Sorter *sorter, const GPtrArray *variants)
{
    g_autoptr(GHashTable) names =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint v = 0; v < variants->len; v++) {
        Variant *variant = variants->pdata[v];
        variant->name = plain_name(sorter, variant);
        variant->copies = trials_drop_copies(variant->trials);
        if (!g_hash_table_contains(names, variant->name))
            g_hash_table_insert(names, g_strdup(variant->name), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(names, variant->name), variant);
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, names);
    for (void *name, *namesakes; g_hash_table_iter_next(&iterator, &name, &namesakes);) {
        if (((GPtrArray *)namesakes)->len > 1 || !*(char *)name)
            make_unique(namesakes);
    }
}

GPtrArray *variants_find(const Trials *trials)
{
    static Key *const keys[] = {repeat_key, job_key, run_key};
    g_autoptr(GRegex) number = g_regex_new(REPEAT_NUMBER, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) fact = g_regex_new(PASSING_FACT, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) passing = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) families =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, family_free);
    g_autoptr(GHashTable) members = g_hash_table_new(NULL, NULL);
    const Sorter sorter = {number, fact, passing, families, members};
    for (guint i = 0; i < trials->list->len; i++) {
        const Trial *trial = trials->list->pdata[i];
        add_member(&sorter, trial->name);
        add_member(&sorter, trial->folder);
    }
    GPtrArray *variants = group(&sorter, trials->list, keys[0]);
    for (size_t k = 1; k < G_N_ELEMENTS(keys) && variants->len == 1; k++) {
        g_ptr_array_unref(variants);
        variants = group(&sorter, trials->list, keys[k]);
    }
    name_variants(&sorter, variants);
    return variants;
}

typedef enum {
    FIT_NONE,
    FIT_PART,
    FIT_RUN,
    FIT_NAME,
} Fit;

static bool is_named(const Trial *trial, const char *text, const char *path)
{
    if (g_strcmp0(trial->id, text) == 0 || g_strcmp0(trial->label, text) == 0 ||
        g_strcmp0(trial->name, text) == 0 || g_strcmp0(trial->folder, path) == 0)
        return true;
    g_autofree char *file =
        trial->folder ? g_strconcat(trial->folder, "/", trial->name, ".", NULL) : NULL;
    return file && g_str_has_prefix(path, file);
}

static Fit fit_of(const Variant *variant, const char *text, const char *path)
{
    if (strcmp(variant->name, text) == 0)
        return FIT_NAME;
    for (guint i = 0; i < variant->trials->len; i++) {
        if (is_named(variant->trials->pdata[i], text, path))
            return FIT_RUN;
    }
    /* "4" is a job, and no part of "cfd 42". */
    return text[strspn(text, G_CSET_DIGITS)] && strstr(variant->name, text) ? FIT_PART : FIT_NONE;
}

guint variants_match(const GPtrArray *variants, const char *text, guint *index)
{
    g_autofree char *path = g_canonicalize_filename(text, NULL);
    Fit best = FIT_PART;
    guint count = 0;
    for (guint v = 0; v < variants->len; v++) {
        const Fit fit = fit_of(variants->pdata[v], text, path);
        if (fit > best) {
            best = fit;
            count = 0;
        }
        if (fit == best && count++ == 0)
            *index = v;
    }
    return count;
}
