/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The targets that end in a report: an odd value passes a parser, and does its harm later. */
#include "common/record_file.h"
#include "machines/machine_file.h"
#include "report/analysis/analyzer.h"
#include "report/import/import.h"
#include "report/machine/describe.h"
#include "report/render/job.h"
#include "tests/fuzz/targets.h"

#include <jansson.h>
#include <libxml/xmlschemas.h>
#include <string.h>

#define KNOWN_MACHINE "icelake-8360y"
#define LONGEST_RECORD 3e8 /* seconds; record_load() refuses little more */

/* Counters on four cores, so that each ceiling and the ECM model come into play. */
static const char counted_job[] = "job.id=1\n"
                                  "step.cpus=0-3\n"
                                  "column cycles counter step 0\n"
                                  "column instructions counter step 0\n"
                                  "column cpu_busy os step 0\n"
                                  "column flop_rate counter step 0\n"
                                  "column l2_bandwidth counter step 0\n"
                                  "column l3_bandwidth counter step 0\n"
                                  "column memory_bandwidth counter step 0\n"
                                  "row 600 9e9 8e9 4 3e9 6e10 6e10 5e10\n";

static const Config *config(void)
{
    static Config *loaded;
    return loaded ? loaded : (loaded = config_load(NULL, NULL));
}

static void check_text(GString *taken)
{
    g_autoptr(GString) text = taken;
    g_assert_true(g_utf8_validate_len(text->str, text->len, NULL));
    for (const char *c = text->str; *c; c = g_utf8_next_char(c))
        g_assert_true(*c == '\n' || !g_unichar_iscntrl(g_utf8_get_char(c)));
}

static void check_page(Document *taken)
{
    g_autoptr(Document) page = taken;
    g_autoptr(GString) html = document_html(page);
    g_assert_true(g_utf8_validate_len(html->str, html->len, NULL));
}

static xmlSchemaValidCtxt *job_validator(void)
{
    static xmlSchemaValidCtxt *validator;
    if (!validator) {
        g_autofree char *path = installed_path("share/nperf/job.xsd");
        xmlSchemaParserCtxt *parser = xmlSchemaNewParserCtxt(path);
        validator = xmlSchemaNewValidCtxt(xmlSchemaParse(parser));
        xmlSchemaFreeParserCtxt(parser);
    }
    return validator;
}

/* The validator may be NULL. */
static void check_document(Document *taken, xmlSchemaValidCtxt *validator)
{
    g_autoptr(Document) document = taken;
    g_autoptr(GString) json = document_json(document), xml = document_xml(document);
    json_auto_t *value = json_loadb(json->str, json->len, JSON_DECODE_INT_AS_REAL, NULL);
    g_assert_nonnull(value);
    xmlDoc *parsed = xmlReadMemory(xml->str, (int)xml->len, NULL, NULL, XML_PARSE_NONET);
    g_assert_nonnull(parsed);
    g_assert_true(!validator || xmlSchemaValidateDoc(validator, parsed) == 0);
    xmlFreeDoc(parsed);
}

static bool report(GPtrArray *records, void *analyzer, GError **error)
{
    g_autoptr(Summary) summary = analyzer_summarize_records(analyzer, records, error);
    if (!summary)
        return false;
    check_text(render_text(summary, false));
    check_text(render_brief(summary, config(), NULL, NULL));
    check_page(render_page(summary));
    check_document(render_document(summary), job_validator());
    return true;
}

/* One byte more or less decides whether the job's node type is named or has to be matched. */
static Analyzer *analyzer_for(const GString *input)
{
    static Analyzer *analyzers[2];
    const size_t named = input->len % 2;
    if (!analyzers[named])
        analyzers[named] = analyzer_new(config(), named ? KNOWN_MACHINE : NULL, NULL);
    g_assert_nonnull(analyzers[named]);
    return analyzers[named];
}

static void import(const char *path, Analyzer *analyzer)
{
    g_autoptr(GError) error = NULL;
    const bool imported = import_paths((const char *[]){path, NULL}, report, analyzer, &error);
    g_assert_true(imported == !error);
}

void fuzz_import(const GString *input)
{
    g_autofree char *path = fuzz_file("run", input->str, input->len);
    import(path, analyzer_for(input));
}

/* Three files, with an empty line between them. */
void fuzz_clustercockpit(const GString *input)
{
    g_auto(GStrv) texts = g_strsplit(input->str, "\n\n", 3);
    if (g_strv_length(texts) < 3)
        return;
    g_free(fuzz_file("cluster.json", texts[0], strlen(texts[0])));
    g_free(fuzz_file("data.json", texts[2], strlen(texts[2])));
    g_autofree char *meta = fuzz_file("meta.json", texts[1], strlen(texts[1]));
    import(meta, analyzer_for(input));
}

static int whole_number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

static void add_cpu(Record *record, char *const *words)
{
    int numbers[5];
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        numbers[i] = (int)((unsigned)whole_number(words[i]) % RECORD_MAX_CPUS);
    record_add_cpu(record, (Cpu){numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]});
}

static void add_column(Record *record, char *const *words)
{
    Column column = {.index = whole_number(words[3]), .label = words[4]};
    if (metric_from_name(words[0], &column.metric) &&
        metric_info(column.metric)->aggregation != AGGREGATE_DERIVED &&
        origin_from_name(words[1], &column.origin) && scope_from_name(words[2], &column.scope))
        record_add_column(record, column);
}

static void add_row(Record *record, char *const *words)
{
    const double end = g_ascii_strtod(words[0], NULL);
    if (!(end > record_duration(record) && end <= LONGEST_RECORD))
        return;
    record_add_row(record, end);
    for (guint c = 0; c < record->columns->len && words[c + 1]; c++)
        record_put(record, (int)c, g_ascii_strtod(words[c + 1], NULL));
}

static void add_line(Record *record, char *line)
{
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    const guint count = g_strv_length(words);
    if (count == 6 && g_str_equal(words[0], "cpu"))
        add_cpu(record, words + 1);
    else if (count >= 5 && g_str_equal(words[0], "column"))
        add_column(record, words + 1);
    else if (count >= 2 && g_str_equal(words[0], "row"))
        add_row(record, words + 1);
    else if (strchr(line, '=')) {
        const char *name = strsep(&line, "=");
        record_set_fact(record, name, line);
    }
}

/* Users can write any record into the store. As text, with an empty line between records, their
 * content is within a fuzzer's reach, which an HDF5 file's checksums prevent. */
static void report_records(const char *text, Analyzer *analyzer)
{
    g_autoptr(GPtrArray) records = g_ptr_array_new_with_free_func((GDestroyNotify)record_free);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (line == lines || (!**line && line[1]))
            g_ptr_array_add(records, record_new());
        add_line(records->pdata[records->len - 1], *line);
    }
    report(records, analyzer, NULL);
}

void fuzz_record(const GString *input)
{
    report_records(input->str, analyzer_for(input));
}

void fuzz_machine(const GString *input)
{
    g_autofree char *path = fuzz_file("machine.xml", input->str, input->len);
    g_autoptr(GError) error = NULL;
    g_autoptr(Machine) machine = machine_load(path, &error);
    g_assert_true(!machine != !error);
    if (!machine)
        return;
    check_text(machine_text(machine, true, false));
    check_page(machine_page(machine));
    check_document(machine_document(machine), NULL);

    g_autoptr(GString) xml = machine_to_xml(machine);
    g_autofree char *saved = fuzz_file("saved.xml", xml->str, xml->len);
    g_autoptr(Analyzer) analyzer = analyzer_new(config(), saved, &error);
    g_assert_no_error(error);
    report_records(counted_job, analyzer);
}
