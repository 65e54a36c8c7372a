/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "common/options.h"

#include <glib.h>

static void test_valid(void)
{
    Options options;
    char message[300];
    g_assert_cmpint(options_parse(NULL, &options, message, sizeof message), ==, 0);
    g_assert_true(options.enabled && options.counters && options.code);
    g_assert_true(options.bind == BIND_AUTO && options.interval == 0);

    g_assert_cmpint(options_parse("Bind = Threads, interval=2.5,,code=OFF,label=a=b c", &options,
                                  message, sizeof message),
                    ==, 0);
    g_assert_true(options.bind == BIND_THREADS && options.interval == 2.5);
    g_assert_true(options.counters && !options.code);
    g_assert_cmpstr(options.label, ==, "a=b c");

    g_assert_cmpint(options_parse("off", &options, message, sizeof message), ==, 0);
    g_assert_false(options.enabled);
}

static void test_invalid(void)
{
    static const char *const bad[] = {
        "bind",        "bind=cores",   "interval=",  "interval=0", "interval=nan",
        "interval=1s", "interval=601", "counters=1", "colour=red"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        Options options;
        char message[300];
        g_autofree char *text = g_strconcat("code=on,", bad[i], NULL);
        g_autofree char *quoted = g_strdup_printf("'%s'", bad[i]);
        g_assert_cmpint(options_parse(text, &options, message, sizeof message), ==, -1);
        g_assert_nonnull(strstr(message, quoted));
        g_assert_nonnull(strstr(message, "bind=auto|tasks|threads|off"));
    }
}

static void test_any_text_gives_sound_options_or_a_printable_message(void)
{
    static const char *const words[] = {"bind", "interval", "label", "=",  ",",    " ",    "off",
                                        "1",    "e9",       "-",     "\n", "\033", "\xff", "%s"};
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int round = 0; round < 20000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int n = g_rand_int_range(random, 0, round % 100 ? 8 : 900); n > 0; n--)
            g_string_append(text, words[g_rand_int_range(random, 0, G_N_ELEMENTS(words))]);
        Options options;
        char message[300];
        if (options_parse(text->str, &options, message, sizeof message) == 0) {
            g_assert_true(options.interval >= 0 && options.interval <= 600);
            g_assert_cmpint(options.bind, <=, BIND_OFF);
            continue;
        }
        for (const char *c = message; *c; c++)
            g_assert_true(g_ascii_isprint(*c));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/options/valid", test_valid);
    g_test_add_func("/options/invalid", test_invalid);
    g_test_add_func("/options/any-text", test_any_text_gives_sound_options_or_a_printable_message);
    return g_test_run();
}
