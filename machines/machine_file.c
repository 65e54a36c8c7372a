/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "machines/machine_file.h"

#include "common/error.h"

#include <libxml/parser.h>
#include <math.h>
#include <stddef.h>
#include <sys/stat.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlParserCtxt, xmlFreeParserCtxt)

typedef enum {
    FIELD_TEXT,    /* char * */
    FIELD_FLAG,    /* bool */
    FIELD_COUNT,   /* int */
    FIELD_NUMBER,  /* double */
    FIELD_RATE,    /* double, in base units a second */
    FIELD_CEILING, /* the three enumerations */
    FIELD_LEVEL,
    FIELD_STREAM,
} FieldType;

/* An attribute and the member that holds it. An absent attribute leaves the member zero. */
typedef struct {
    const char *name;
    FieldType type;
    size_t offset;
    bool required;
} Field;

/* Anything less was typed in GB/s or GHz. */
static const double SLOWEST_RATE = 1e6;
static const double LARGEST_NUMBER = 1e21;

static const Field MACHINE_FIELDS[] = {
    {"name", FIELD_TEXT, offsetof(Machine, name), false},
    {"cpu_model", FIELD_TEXT, offsetof(Machine, cpu_model), false},
    {"gpu_model", FIELD_TEXT, offsetof(Machine, gpu_model), false},
    {"memory_peak", FIELD_RATE, offsetof(Machine, memory_peak), false},
    {"sockets", FIELD_COUNT, offsetof(Machine, sockets), false},
    {"cores", FIELD_COUNT, offsetof(Machine, cores), false},
    {"numa_domains", FIELD_COUNT, offsetof(Machine, numa_domains), false},
    {"memory_channels", FIELD_COUNT, offsetof(Machine, memory_channels), false},
    {"clock", FIELD_RATE, offsetof(Machine, clock), false},
    {"measured", FIELD_FLAG, offsetof(Machine, measured), false},
    {0},
};

static const Field CEILING_FIELDS[] = {
    {"name", FIELD_CEILING, offsetof(Ceiling, kind), true},
    {"cores", FIELD_COUNT, offsetof(Ceiling, cores), true},
    {"value", FIELD_RATE, offsetof(Ceiling, value), true},
    {"source", FIELD_TEXT, offsetof(Ceiling, source), false},
    {0},
};

static const Field LEVEL_FIELDS[] = {
    {"name", FIELD_LEVEL, offsetof(Level, kind), true},
    {"size", FIELD_NUMBER, offsetof(Level, size), false},
    {"shared_by", FIELD_COUNT, offsetof(Level, shared_by), false},
    {"width", FIELD_NUMBER, offsetof(Level, width), false},
    {"full_duplex", FIELD_FLAG, offsetof(Level, full_duplex), false},
    {"overlaps", FIELD_FLAG, offsetof(Level, overlaps), false},
    {"loads_per_cycle", FIELD_NUMBER, offsetof(Level, loads_per_cycle), false},
    {"load_penalty", FIELD_NUMBER, offsetof(Level, load_penalty), false},
    {"store_penalty", FIELD_NUMBER, offsetof(Level, store_penalty), false},
    {"source", FIELD_TEXT, offsetof(Level, source), false},
    {0},
};

static const Field BANDWIDTH_FIELDS[] = {
    {"level", FIELD_LEVEL, offsetof(Bandwidth, level), true},
    {"kernel", FIELD_STREAM, offsetof(Bandwidth, stream), true},
    {"cores", FIELD_COUNT, offsetof(Bandwidth, cores), true},
    {"value", FIELD_RATE, offsetof(Bandwidth, value), true},
    {"source", FIELD_TEXT, offsetof(Bandwidth, source), false},
    {0},
};

/* NULL past the enumeration's end. */
static const char *choice_name(FieldType type, unsigned choice)
{
    if (type == FIELD_CEILING)
        return choice < CEILING_COUNT ? ceiling_name(choice) : NULL;
    if (type == FIELD_LEVEL)
        return choice < LEVEL_COUNT ? level_name(choice) : NULL;
    return choice < STREAM_COUNT ? stream_name(choice) : NULL;
}

static bool parse_choice(FieldType type, const char *text, unsigned *choice, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (*choice = 0; choice_name(type, *choice); ++*choice) {
        if (g_ascii_strcasecmp(text, choice_name(type, *choice)) == 0)
            return true;
        g_string_append_printf(names, "%s%s", *choice ? ", " : "", choice_name(type, *choice));
    }
    return fail(error, "is not one of %s", names->str);
}

static bool parse_number(FieldType type, const char *text, double *number, GError **error)
{
    char *end;
    *number = g_ascii_strtod(text, &end);
    if (end == text || *end || !(*number >= 0 && *number <= LARGEST_NUMBER))
        return fail(error, "is not a number like 64 or 7.65e10");
    if (type == FIELD_RATE && *number < SLOWEST_RATE)
        return fail(error, "is too small: rates are in flop/s, B/s and Hz, like 7.65e10");
    return true;
}

static bool parse_field(FieldType type, const char *text, void *member, GError **error)
{
    guint64 count;
    switch (type) {
    case FIELD_TEXT:
        *(char **)member = g_strdup(text);
        return true;
    case FIELD_FLAG:
        *(bool *)member = g_ascii_strcasecmp(text, "true") == 0;
        return *(bool *)member || g_ascii_strcasecmp(text, "false") == 0 ||
               fail(error, "is neither true nor false");
    case FIELD_COUNT:
        if (!g_ascii_string_to_unsigned(text, 10, 1, MACHINE_MAX_CORES, &count, NULL))
            return fail(error, "is not a whole number from 1 to %d", MACHINE_MAX_CORES);
        *(int *)member = (int)count;
        return true;
    case FIELD_NUMBER:
    case FIELD_RATE:
        return parse_number(type, text, member, error);
    default:
        return parse_choice(type, text, member, error);
    }
}

/* Removes the attribute, so that those that remain in the end are the unknown ones. */
static char *take_attribute(xmlNode *element, const char *name)
{
    for (xmlAttr *attribute = element->properties; attribute; attribute = attribute->next) {
        if (g_ascii_strcasecmp((const char *)attribute->name, name) != 0)
            continue;
        xmlChar *value = xmlNodeGetContent((xmlNode *)attribute);
        char *text = g_strstrip(g_strdup(value ? (char *)value : ""));
        xmlFree(value);
        xmlRemoveProp(attribute);
        return text;
    }
    return NULL;
}

static bool read_fields(xmlNode *element, const Field *fields, void *object, GError **error)
{
    for (const Field *field = fields; field->name; field++) {
        g_autofree char *text = take_attribute(element, field->name);
        if (!text && field->required)
            return fail(error, "<%s> lacks the attribute %s", element->name, field->name);
        if (text && !parse_field(field->type, text, (char *)object + field->offset, error)) {
            g_prefix_error(error, "%s=\"%.40s\" ", field->name, text);
            return false;
        }
    }
    for (const xmlAttr *attribute = element->properties; attribute; attribute = attribute->next)
        if (!attribute->ns)
            return fail(error, "<%s> takes no attribute %s", element->name, attribute->name);
    return true;
}

static bool is_element(const xmlNode *node, const char *name)
{
    return g_ascii_strcasecmp((const char *)node->name, name) == 0;
}

/* Adds a zeroed entry, which the array then frees whatever happens. */
static void *append_entry(GArray *array)
{
    const guint size = g_array_get_element_size(array);
    g_array_set_size(array, array->len + 1);
    return memset(array->data + (size_t)(array->len - 1) * size, 0, size);
}

/* Reads one child of <machine>. Returns what must not occur a second time, or NULL. */
static char *read_entry(xmlNode *element, Machine *machine, GError **error)
{
    if (is_element(element, "ceiling")) {
        Ceiling *ceiling = append_entry(machine->ceilings);
        if (!read_fields(element, CEILING_FIELDS, ceiling, error))
            return NULL;
        return g_strdup_printf("the ceiling %s for cores=%d", ceiling_name(ceiling->kind),
                               ceiling->cores);
    }
    if (is_element(element, "bandwidth")) {
        Bandwidth *bandwidth = append_entry(machine->bandwidths);
        if (!read_fields(element, BANDWIDTH_FIELDS, bandwidth, error))
            return NULL;
        return g_strdup_printf("the %s bandwidth of %s for cores=%d", level_name(bandwidth->level),
                               stream_name(bandwidth->stream), bandwidth->cores);
    }
    if (is_element(element, "level")) {
        Level level = {.described = true};
        if (!read_fields(element, LEVEL_FIELDS, &level, error)) {
            g_free(level.source);
            return NULL;
        }
        g_free(machine->levels[level.kind].source);
        machine->levels[level.kind] = level;
        return g_strdup_printf("the level %s", level_name(level.kind));
    }
    error_set(error, "<%s> is not one of <ceiling>, <level>, <bandwidth>", element->name);
    return NULL;
}

/* Leaves in *at the element that a failure is about. */
static bool read_entries(xmlNode *root, Machine *machine, xmlNode **at, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (*at = xmlFirstElementChild(root); *at; *at = xmlNextElementSibling(*at)) {
        char *entry = read_entry(*at, machine, error);
        if (!entry)
            return false;
        if (!g_hash_table_add(seen, entry))
            return fail(error, "%s is given twice", entry);
        if (xmlFirstElementChild(*at))
            return fail(error, "<%s> cannot hold other elements", (*at)->name);
    }
    *at = root;
    return true;
}

static bool complete(Machine *machine, GError **error)
{
    int widest = 0;
    for (guint i = 0; i < machine->ceilings->len; i++)
        widest = MAX(widest, g_array_index(machine->ceilings, Ceiling, i).cores);
    if (widest == 0)
        return fail(error, "the machine has no <ceiling>");

    machine->cores = machine->cores ? machine->cores : widest;
    machine->sockets = MAX(machine->sockets, 1);
    machine->numa_domains = machine->numa_domains ? machine->numa_domains : machine->sockets;
    if (widest > machine->cores)
        return fail(error, "a ceiling is for %d cores, but the machine has %d", widest,
                    machine->cores);
    if (machine->numa_domains > machine->cores)
        return fail(error, "the machine has more NUMA domains than cores");
    return true;
}

static bool read_root(xmlNode *root, Machine *machine, GError **error)
{
    if (!is_element(root, "machine"))
        return fail(error, "this is no machine file: its root is <%s>, not <machine>", root->name);
    g_autofree char *version = take_attribute(root, "version");
    if (version && g_ascii_strtod(version, NULL) != MACHINE_FILE_VERSION)
        return fail(error, "the file has version %.20s, and this nperf reads version %d", version,
                    MACHINE_FILE_VERSION);
    return read_fields(root, MACHINE_FIELDS, machine, error);
}

static char *read_bytes(const char *path, size_t *size, GError **error)
{
    struct stat status;
    char *bytes = NULL;
    if (stat(path, &status) != 0)
        error_set_errno(error, "cannot read the machine file %s", path);
    else if (!S_ISREG(status.st_mode) || status.st_size > MACHINE_FILE_MAX_BYTES)
        error_set(error, "%s is no machine file, which is a plain file of at most 1 MiB", path);
    else
        g_file_get_contents(path, &bytes, size, error);
    return bytes;
}

static xmlDoc *read_document(const char *path, GError **error)
{
    size_t size;
    g_autofree char *bytes = read_bytes(path, &size, error);
    if (!bytes)
        return NULL;

    /* XML allows nothing before its declaration, but people leave blank lines there. */
    const size_t blanks = strspn(bytes, " \t\r\n");
    const size_t skipped = g_str_has_prefix(bytes + blanks, "<?xml") ? blanks : 0;
    g_autoptr(xmlParserCtxt) parser = xmlNewParserCtxt();
    g_autoptr(xmlDoc) document = xmlCtxtReadMemory(
        parser, bytes + skipped, (int)(size - skipped), path, NULL,
        XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_BIG_LINES);
    if (!document) {
        const xmlError *cause = xmlCtxtGetLastError(parser);
        const char *message = cause && cause->message ? cause->message : "it is empty";
        error_set(error, "%s:%d: this machine file is not XML: %.*s", path, cause ? cause->line : 1,
                  (int)strcspn(message, "\n"), message);
        return NULL;
    }
    if (document->intSubset && document->intSubset->children) {
        error_set(error, "%s: a machine file cannot declare entities", path);
        return NULL;
    }
    return g_steal_pointer(&document);
}

Machine *machine_load(const char *path, GError **error)
{
    g_autoptr(xmlDoc) document = read_document(path, error);
    if (!document)
        return NULL;

    g_autoptr(Machine) machine = machine_new(NULL);
    xmlNode *root = xmlDocGetRootElement(document);
    xmlNode *at = root;
    if (!read_root(root, machine, error) || !read_entries(root, machine, &at, error) ||
        !complete(machine, error)) {
        g_prefix_error(error, "%s:%ld: ", path, xmlGetLineNo(at));
        return NULL;
    }
    machine->path = g_strdup(path);
    if (!machine->name) {
        machine->name = g_filename_display_basename(path);
        if (g_str_has_suffix(machine->name, ".xml"))
            *strrchr(machine->name, '.') = '\0';
    }
    return g_steal_pointer(&machine);
}

/* NULL for a member that is not set. */
static char *format_field(FieldType type, const void *member)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    switch (type) {
    case FIELD_TEXT:
        return g_strdup(*(char *const *)member);
    case FIELD_FLAG:
        return *(const bool *)member ? g_strdup("true") : NULL;
    case FIELD_COUNT:
        return *(const int *)member ? g_strdup_printf("%d", *(const int *)member) : NULL;
    case FIELD_NUMBER:
    case FIELD_RATE:
        if (*(const double *)member == 0)
            return NULL;
        g_ascii_formatd(number, sizeof number, type == FIELD_RATE ? "%.5g" : "%.15g",
                        *(const double *)member);
        return g_strdup(number);
    default:
        return g_strdup(choice_name(type, *(const unsigned *)member));
    }
}

static void write_fields(xmlNode *element, const Field *fields, const void *object)
{
    for (const Field *field = fields; field->name; field++) {
        g_autofree char *text = format_field(field->type, (const char *)object + field->offset);
        if (text)
            xmlNewProp(element, BAD_CAST field->name, BAD_CAST text);
    }
}

static void write_entry(xmlNode *root, const char *name, const Field *fields, const void *object)
{
    write_fields(xmlNewChild(root, NULL, BAD_CAST name, NULL), fields, object);
}

GString *machine_to_xml(const Machine *machine)
{
    g_autoptr(xmlDoc) document = xmlNewDoc(BAD_CAST "1.0");
    xmlNode *root = xmlNewNode(NULL, BAD_CAST "machine");
    xmlDocSetRootElement(document, root);
    g_autofree char *version = g_strdup_printf("%d", MACHINE_FILE_VERSION);
    xmlNewProp(root, BAD_CAST "version", BAD_CAST version);
    write_fields(root, MACHINE_FIELDS, machine);

    for (guint i = 0; i < machine->ceilings->len; i++)
        write_entry(root, "ceiling", CEILING_FIELDS, &g_array_index(machine->ceilings, Ceiling, i));
    for (LevelKind level = 0; level < LEVEL_COUNT; level++)
        if (machine->levels[level].described)
            write_entry(root, "level", LEVEL_FIELDS, &machine->levels[level]);
    for (guint i = 0; i < machine->bandwidths->len; i++)
        write_entry(root, "bandwidth", BANDWIDTH_FIELDS,
                    &g_array_index(machine->bandwidths, Bandwidth, i));

    xmlChar *bytes;
    int size;
    xmlDocDumpFormatMemoryEnc(document, &bytes, &size, "UTF-8", 1);
    GString *xml = g_string_new_len((const char *)bytes, size);
    xmlFree(bytes);
    return xml;
}
