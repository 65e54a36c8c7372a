/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/import/cali_file.h"

#include <string.h>

/* Nodes that every file has without defining them: the types, and these attributes. */
enum {
    NODE_NAME = 8,
    NODE_PROPERTIES = 10,
    BUILT_IN_NODES = 12,
};

enum {
    PROPERTY_NESTED = 256
};

typedef struct node {
    const struct node *parent;
    struct node *key; /* the node that defines its attribute */
    const char *value;
    unsigned depth;
    CaliAttribute defined; /* if it has a name */
} Node;

typedef enum {
    KEY_KIND,
    KEY_ID,
    KEY_ATTRIBUTE,
    KEY_DATA,
    KEY_PARENT,
    KEY_REFERENCE,
    KEY_COUNT
} Key;

static const char *const keys[KEY_COUNT] = {"__rec", "id", "attr", "data", "parent", "ref"};

typedef struct {
    Input *input;
    Node built_in[BUILT_IN_NODES];
    GHashTable *nodes;           /* id to Node */
    GPtrArray *words[KEY_COUNT]; /* of the current line */
    GArray *entries;             /* of the current line */
    const Node *unreferenced;    /* the newest node, until a snapshot refers to it */
} Parser;

/* Cuts a word out of the line and resolves its escapes. Returns the byte that ended it. */
static char cut_word(char **cursor)
{
    char *from = *cursor, *to = from;
    for (; *from && *from != ',' && *from != '='; from++, to++) {
        *to = *from;
        if (*from == '\\' && from[1]) {
            from++;
            *to = (char)(*from == 'n' ? '\n' : *from);
        }
    }
    const char end = *from;
    *to = '\0';
    *cursor = from + 1;
    return end;
}

static bool split_line(Parser *parser, char *line, GError **error)
{
    for (Key key = 0; key < KEY_COUNT; key++)
        g_ptr_array_set_size(parser->words[key], 0);
    for (char end = ','; end;) {
        const char *name = line;
        end = cut_word(&line);
        Key key = 0;
        while (key < KEY_COUNT && strcmp(name, keys[key]) != 0)
            key++;
        if (key == KEY_COUNT || end != '=')
            return input_fail(parser->input, error, "\"%.40s\" is no field of a Caliper record",
                              name);
        while (end == '=') {
            g_ptr_array_add(parser->words[key], line);
            end = cut_word(&line);
        }
    }
    return true;
}

static const char *only_word(const Parser *parser, Key key)
{
    return parser->words[key]->len == 1 ? parser->words[key]->pdata[0] : NULL;
}

static bool parse_id(const Parser *parser, const char *word, size_t *id, GError **error)
{
    *id = 0;
    const char *digit = word;
    for (; g_ascii_isdigit(*digit) && *id < G_MAXSIZE / 10; digit++)
        *id = *id * 10 + (size_t)(*digit - '0');
    return (digit > word && !*digit) ||
           input_fail(parser->input, error, "\"%.40s\" is no node's number", word);
}

static Node *find_node(Parser *parser, const char *word, GError **error)
{
    size_t id;
    if (!parse_id(parser, word, &id, error))
        return NULL;
    Node *node = g_hash_table_lookup(parser->nodes, GSIZE_TO_POINTER(id));
    if (!node && id < BUILT_IN_NODES)
        return &parser->built_in[id];
    if (!node)
        input_error(parser->input, error, "node %zu is not defined", id);
    return node;
}

static Node *find_attribute(Parser *parser, const char *word, GError **error)
{
    Node *node = find_node(parser, word, error);
    if (!node || node->defined.name)
        return node;
    input_error(parser->input, error, "node %s is no attribute", word);
    return NULL;
}

/* An attribute's properties and metadata are the ancestors of the node with its name. */
static void define_attribute(const Parser *parser, Node *node)
{
    node->defined.name = node->value;
    for (const Node *above = node->parent; above && above->key; above = above->parent) {
        const char *name = above->key->defined.name;
        if (above->key == &parser->built_in[NODE_PROPERTIES])
            node->defined.nested = g_ascii_strtoull(above->value, NULL, 10) & PROPERTY_NESTED;
        else if (strcmp(name, "attribute.unit") == 0 || strcmp(name, "time.unit") == 0)
            node->defined.unit = above->value;
    }
}

static bool read_node(Parser *parser, GError **error)
{
    const char *number = only_word(parser, KEY_ID);
    const char *attribute = only_word(parser, KEY_ATTRIBUTE);
    const char *parent = only_word(parser, KEY_PARENT);
    g_autofree Node *node = g_new0(Node, 1);
    node->value = only_word(parser, KEY_DATA);
    if (!number || !attribute || !node->value)
        return input_fail(parser->input, error, "a node needs one id, attr and data");
    size_t id;
    if (!parse_id(parser, number, &id, error) ||
        !(node->key = find_attribute(parser, attribute, error)) ||
        (parent && !(node->parent = find_node(parser, parent, error))))
        return false;
    if (g_hash_table_contains(parser->nodes, GSIZE_TO_POINTER(id)))
        return input_fail(parser->input, error, "node %zu is defined twice; a file holds one run",
                          id);
    node->depth = node->parent ? node->parent->depth + 1 : 0;
    if (node->depth > CALI_MAX_DEPTH)
        return input_fail(parser->input, error, "nodes nest deeper than %d", CALI_MAX_DEPTH);
    if (node->key == &parser->built_in[NODE_NAME])
        define_attribute(parser, node);
    parser->unreferenced = node->defined.name ? NULL : node;
    g_hash_table_insert(parser->nodes, GSIZE_TO_POINTER(id), g_steal_pointer(&node));
    return true;
}

static void add_branch(GArray *entries, const Node *node)
{
    if (!node || !node->key)
        return;
    add_branch(entries, node->parent);
    const CaliEntry entry = {&node->key->defined, node->value};
    g_array_append_val(entries, entry);
}

static bool collect_entries(Parser *parser, GError **error)
{
    const GPtrArray *references = parser->words[KEY_REFERENCE];
    const GPtrArray *attributes = parser->words[KEY_ATTRIBUTE];
    const GPtrArray *values = parser->words[KEY_DATA];
    if (attributes->len != values->len)
        return input_fail(parser->input, error, "%u attributes have %u values", attributes->len,
                          values->len);
    g_array_set_size(parser->entries, attributes->len);
    for (unsigned i = 0; i < attributes->len; i++) {
        Node *key = find_attribute(parser, attributes->pdata[i], error);
        if (!key)
            return false;
        g_array_index(parser->entries, CaliEntry, i) = (CaliEntry){&key->defined, values->pdata[i]};
    }
    for (unsigned i = 0; i < references->len; i++) {
        const Node *node = find_node(parser, references->pdata[i], error);
        if (!node)
            return false;
        if (node == parser->unreferenced)
            parser->unreferenced = NULL;
        add_branch(parser->entries, node);
        if (parser->entries->len > attributes->len + 2 * CALI_MAX_DEPTH)
            return input_fail(parser->input, error, "a record refers to too many nodes");
    }
    return true;
}

static bool read_lines(Parser *parser, CaliReader reader, void *data, GError **error)
{
    bool has_metadata = false, is_metadata = false;
    for (char *line; (line = input_next_line(parser->input));) {
        if (!*g_strstrip(line))
            continue;
        if (!split_line(parser, line, error))
            return false;
        const char *kind = only_word(parser, KEY_KIND);
        is_metadata = g_strcmp0(kind, "globals") == 0;
        has_metadata |= is_metadata;
        if (g_strcmp0(kind, "node") == 0) {
            if (!read_node(parser, error))
                return false;
        } else if (is_metadata || g_strcmp0(kind, "ctx") == 0) {
            if (!collect_entries(parser, error))
                return false;
            reader(parser->entries, is_metadata, data);
        } else {
            return input_fail(parser->input, error, "this is no node, ctx or globals record");
        }
    }
    /* Caliper writes the metadata last, and each node just before the record that needs it. */
    const bool cut = parser->input->unended && (!is_metadata || parser->unreferenced);
    return (has_metadata && !cut) || input_fail(parser->input, error, "the file is cut short");
}

bool cali_parse(Input *input, CaliReader reader, void *data, GError **error)
{
    g_autoptr(GHashTable) nodes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(CaliEntry));
    Parser parser = {.input = input, .nodes = nodes, .entries = entries};
    for (int id = NODE_NAME; id <= NODE_PROPERTIES; id++)
        parser.built_in[id].defined.name = "cali.attribute";
    for (Key key = 0; key < KEY_COUNT; key++)
        parser.words[key] = g_ptr_array_new();
    const bool done = read_lines(&parser, reader, data, error);
    for (Key key = 0; key < KEY_COUNT; key++)
        g_ptr_array_unref(parser.words[key]);
    return done;
}
