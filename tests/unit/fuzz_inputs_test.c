/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Replays the fuzzer's seeds, and each input with which it once found a fault. */
#include "tests/fuzz/targets.h"

#include <glob.h>
#include <string.h>

#define INPUTS "tests/fuzz/inputs"

static void replay(const void *path)
{
    g_autofree char *bytes = NULL;
    gsize size;
    g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    g_autoptr(GString) input = g_string_new_len(bytes, (gssize)size);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *target = g_path_get_basename(folder);
    fuzz_target(target)(input);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    glob_t found;
    g_assert_cmpint(glob(INPUTS "/*/*", 0, NULL, &found), ==, 0);
    for (char **path = found.gl_pathv; *path; path++)
        g_test_add_data_func(*path + strlen(INPUTS), *path, replay);
    const int status = g_test_run();
    globfree(&found);
    return status;
}
