/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/classes.h"

#include "common/config.h"
#include "common/error.h"

#include <string.h>

typedef struct {
    GPatternSpec *pattern;
    CodeClass class;
} Rule;

struct classes {
    GArray *files, *functions; /* Rule */
};

static const char *const names[CLASS_COUNT] = {
    "own", "numeric", "interpreter", "mpi", "openmp", "gpu_driver", "math", "system", "waiting"};

static void clear_rule(void *rule)
{
    g_pattern_spec_free(((Rule *)rule)->pattern);
}

static GArray *rules_new(void)
{
    GArray *rules = g_array_new(FALSE, FALSE, sizeof(Rule));
    g_array_set_clear_func(rules, clear_rule);
    return rules;
}

static void add_rules(GArray *rules, GKeyFile *file, CodeClass class, const char *key)
{
    g_auto(GStrv) patterns = g_key_file_get_string_list(file, names[class], key, NULL, NULL);
    for (char **pattern = patterns; pattern && *pattern; pattern++)
        g_array_append_vals(rules, &(Rule){g_pattern_spec_new(g_strstrip(*pattern)), class}, 1);
}

Classes *classes_load(const char *path, GError **error)
{
    g_autoptr(GKeyFile) file = key_file_load(path, error);
    if (!file)
        return NULL;
    g_autoptr(Classes) classes = g_new(Classes, 1);
    *classes = (Classes){rules_new(), rules_new()};
    g_auto(GStrv) sections = g_key_file_get_groups(file, NULL);
    for (char **section = sections; *section; section++) {
        CodeClass class = 0;
        while (class < CLASS_COUNT && strcmp(*section, names[class]) != 0)
            class ++;
        if (class == CLASS_COUNT) {
            error_set(error, "%s: [%s] is no class of code", path, *section);
            return NULL;
        }
        add_rules(classes->files, file, class, "files");
        add_rules(classes->functions, file, class, "functions");
    }
    return g_steal_pointer(&classes);
}

void classes_free(Classes *classes)
{
    if (!classes)
        return;
    g_array_unref(classes->files);
    g_array_unref(classes->functions);
    g_free(classes);
}

static CodeClass match(const GArray *rules, const char *name)
{
    g_autofree char *text = g_utf8_make_valid(name, -1);
    const size_t length = strlen(text);
    g_autofree char *reversed = g_utf8_strreverse(text, (gssize)length);
    for (size_t i = 0; i < rules->len; i++) {
        const Rule *rule = &g_array_index(rules, Rule, i);
        if (g_pattern_spec_match(rule->pattern, length, text, reversed))
            return rule->class;
    }
    return CLASS_OWN;
}

CodeClass classes_of_file(const Classes *classes, const char *name)
{
    return match(classes->files, name);
}

CodeClass classes_of_function(const Classes *classes, const char *name, CodeClass file)
{
    const CodeClass class = match(classes->functions, name);
    return class == CLASS_WAITING || file == CLASS_OWN ? class : file;
}
