/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/render/axis.h"
#include "report/render/parts.h"
#include "report/render/roofline.h"
#include "report/render/table.h"

#include <jansson.h>
#include <libxml/parser.h>
#include <string.h>

enum {
    ROUNDS = 500
};

/* Random bytes, many of them special to markup, CSV or UTF-8. */
static char *random_text(GRand *random)
{
    static const char special[] = "<>&\"',;= \n\r\t\033\xc2\x9b\xef\xbf\xbf\xe8\xae\xa1";
    GString *text = g_string_new(NULL);
    for (int left = g_rand_int_range(random, 0, 200); left > 0; left--)
        g_string_append_c(text, g_rand_boolean(random)
                                    ? special[g_rand_int_range(random, 0, strlen(special))]
                                    : (char)g_rand_int_range(random, 1, 256));
    return g_string_free(text, FALSE);
}

static void test_any_text_survives_xml_and_json(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *text = random_text(random);
        g_autofree char *expected = text_printable(text, true);
        g_autoptr(Document) document = document_new("root");
        node_set(document, "name", text);
        node_append(document, text);

        g_autoptr(GString) xml = document_xml(document);
        xmlDoc *parsed = xmlReadMemory(xml->str, (int)xml->len, NULL, NULL, 0);
        g_assert_nonnull(parsed);
        xmlChar *name = xmlGetProp(xmlDocGetRootElement(parsed), BAD_CAST "name");
        g_assert_cmpstr((char *)name, ==, expected);
        xmlFree(name);
        xmlFreeDoc(parsed);

        g_autoptr(GString) json = document_json(document);
        json_t *object = json_loads(json->str, 0, NULL);
        g_assert_cmpstr(json_string_value(json_object_get(object, "text")), ==, expected);
        json_decref(object);
    }
}

static void test_shortened_text_fits(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *text = random_text(random);
        const int columns = g_rand_int_range(random, 3, 100);
        g_autofree char *shortened = text_shorten(text, columns);
        g_assert_true(g_utf8_validate(shortened, -1, NULL));
        g_assert_cmpint(text_width(shortened), <=, columns);
        g_assert_null(strpbrk(shortened, "\033\r\n\t"));
    }
}

static Table *small_table(void)
{
    static const TableColumn columns[] = {{"name", "Name", 0, 8},
                                          {"rate", "Rate", COLUMN_NUMERIC, 0},
                                          {"note", "Note", COLUMN_OPTIONAL, 0}};
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    table_add_text(table, "\u8ba1\u7b97");
    table_add_quantity(table, -1.5e9, "B/s");
    table_add_text(table, NULL);
    table_add_text(table, " =SUM(1;\"2\")");
    table_link(table, "javascript:a b");
    table_add_quantity(table, NAN, "B/s");
    table_add_text(table, "");
    return table;
}

static void test_table_as_text(void)
{
    g_autoptr(Table) table = small_table();
    g_autoptr(GString) text = g_string_new(NULL);
    table_write_text(table, &(Terminal){text, false}, "");
    g_assert_cmpstr(text->str, ==,
                    "Name            Rate\n"
                    "\u8ba1\u7b97      -1.50 GB/s\n"
                    " =SUM...           -\n");
}

static void test_table_as_csv(void)
{
    g_autoptr(Table) table = small_table();
    g_autoptr(GString) csv = table_csv(table);
    g_assert_cmpstr(csv->str, ==,
                    "name,rate,note\n"
                    "\u8ba1\u7b97,-1.5e+09,\n"
                    "\"' =SUM(1;\"\"2\"\")\",,\n");
}

static void test_a_link_is_only_a_path(void)
{
    g_autoptr(Table) table = small_table();
    g_autoptr(Document) page = document_new("html");
    table_write_html(table, page);
    g_autoptr(GString) html = document_html(page);
    g_assert_nonnull(strstr(html->str, "href=\"javascript%3Aa%20b\""));
}

static void check_axis(Axis axis, double least, double greatest)
{
    g_assert_cmpfloat(axis_position(&axis, least), >=, -1e-5);
    g_assert_cmpfloat(axis_position(&axis, greatest), <=, 1 + 1e-5);
    g_autoptr(GArray) ticks = axis_ticks(&axis, 5);
    g_assert_cmpuint(ticks->len, >=, 2);
    g_assert_cmpuint(ticks->len, <=, 6);
    for (guint i = 0; i < ticks->len; i++)
        g_assert_cmpfloat_with_epsilon(axis_position(&axis, g_array_index(ticks, double, i)), 0.5,
                                       0.50001);
}

static void test_axes_hold_their_values(void)
{
    static const char *const units[] = {"s", "B", "B/s", "%"};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < ROUNDS; round++) {
        const double least = pow(10, g_rand_double_range(random, -6, 6));
        const double greatest = least * pow(10, g_rand_double_range(random, 0, 8));
        const char *unit = units[round % G_N_ELEMENTS(units)];
        check_axis(axis_linear(greatest, unit, NULL), 0, greatest);
        check_axis(axis_logarithmic(least, greatest, unit, NULL), least, greatest);
    }
}

static void test_tick_labels_are_short(void)
{
    g_assert_cmpstr(axis_label(&(Axis){.unit = "s"}, 7200).text, ==, "2 h");
    g_assert_cmpstr(axis_label(&(Axis){.unit = "s"}, 90).text, ==, "1 min 30 s");
    g_assert_cmpstr(axis_label(&(Axis){.unit = "B/s"}, 1.5e9).text, ==, "1.5 GB/s");
    g_assert_cmpstr(axis_label(&(Axis){.unit = "B/s"}, 1e11).text, ==, "100 GB/s");
}

static int occurrences(const GString *text, const char *part)
{
    int count = 0;
    for (const char *p = text->str; (p = strstr(p, part)); p++)
        count++;
    return count;
}

static void test_roofline_joins_the_points_that_it_can_place(void)
{
    const Roof roofs[] = {{"Memory", 1e11, .is_bandwidth = true}, {"Peak", .value = 1e12}};
    const RooflinePoint points[] = {
        {0.1, 1e9, .weight = 1, .class = "s1"},
        {0, NAN, .class = "s1", .joined = true},
        {0.2, 4e9, .weight = 4, .class = "s1", .joined = true, .link = "7.html"},
        {50, 9e11, .estimated = true},
    };
    g_autoptr(Document) page = document_new("html");
    roofline_add(page, roofs, G_N_ELEMENTS(roofs), points, G_N_ELEMENTS(points));
    g_autoptr(GString) html = document_html(page);
    g_assert_cmpint(occurrences(html, "<circle"), ==, 3);
    g_assert_cmpint(occurrences(html, "\"line s1\""), ==, 1);
    g_assert_cmpint(occurrences(html, "<a href=\"7.html\"><circle"), ==, 1);
    g_assert_cmpint(occurrences(html, "900 Gflop/s at 50 flop/B (estimated)"), ==, 1);
}

static void test_outliers_and_long_parts_are_chosen(void)
{
    static const double times[] = {5, 1, 9, NAN, 7};
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)part_free);
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        Part *part = part_new("part");
        part->elapsed = times[i];
        part->outlier = i == 1;
        g_ptr_array_add(parts, part);
    }
    g_autoptr(GPtrArray) chosen = parts_choose(parts, 2);
    g_assert_cmpuint(chosen->len, ==, 2);
    g_assert_true(chosen->pdata[0] == parts->pdata[1] && chosen->pdata[1] == parts->pdata[2]);
    const Spread spread = parts_spread(parts, METRIC_COUNT);
    g_assert_true(spread.least == 1 && spread.median == 6 && spread.greatest == 9);
    g_assert_true(isnan(parts_spread(parts, METRIC_IPC).median));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/markup/any-text", test_any_text_survives_xml_and_json);
    g_test_add_func("/terminal/shorten", test_shortened_text_fits);
    g_test_add_func("/table/text", test_table_as_text);
    g_test_add_func("/table/csv", test_table_as_csv);
    g_test_add_func("/table/link", test_a_link_is_only_a_path);
    g_test_add_func("/axis/range", test_axes_hold_their_values);
    g_test_add_func("/axis/labels", test_tick_labels_are_short);
    g_test_add_func("/roofline/points", test_roofline_joins_the_points_that_it_can_place);
    g_test_add_func("/parts/choose", test_outliers_and_long_parts_are_chosen);
    return g_test_run();
}
