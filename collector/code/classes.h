/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Classes of code, from the patterns in code-classes.conf. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    CLASS_OWN,
    CLASS_NUMERIC,
    CLASS_INTERPRETER,
    CLASS_MPI,
    CLASS_OPENMP,
    CLASS_GPU_DRIVER,
    CLASS_MATH,    /* numeric, and each call is as expensive as several divides */
    CLASS_SYSTEM,  /* counts as its caller's class */
    CLASS_WAITING, /* likewise, and as waiting */
    CLASS_COUNT
} CodeClass;

typedef struct classes Classes;

Classes *classes_load(const char *path, GError **error);
void classes_free(Classes *classes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Classes, classes_free)

/* By a file's name without its folder. */
CodeClass classes_of_file(const Classes *classes, const char *name);

/* Of a function in a file of the given class. */
CodeClass classes_of_function(const Classes *classes, const char *name, CodeClass file);

static inline bool class_is_callers(CodeClass class)
{
    return class == CLASS_SYSTEM || class == CLASS_WAITING;
}
