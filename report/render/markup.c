/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/render/markup.h"

#include "report/render/terminal.h"
#include "report/render/wording.h"

#include <float.h>
#include <jansson.h>
#include <libxml/HTMLtree.h>
#include <math.h>
#include <string.h>

enum {
    SIGNIFICANT_DIGITS = 8,
    SERIES_DIGITS = 4,
};

/* What JSON must know and XML does not say. An element or attribute points to one of these from
 * the field that libxml2 leaves to its users. */
static char list_mark, series_mark, number_mark, flag_mark;

Document *document_new(const char *tag)
{
    xmlDoc *owner = xmlNewDoc(BAD_CAST "1.0");
    owner->encoding = xmlStrdup(BAD_CAST "UTF-8");
    Node *root = xmlNewDocNode(owner, NULL, BAD_CAST tag, NULL);
    xmlDocSetRootElement(owner, root);
    return root;
}

void document_free(Document *document)
{
    if (document)
        xmlFreeDoc(document->doc);
}

Node *node_add(Node *parent, const char *tag, const char *class)
{
    Node *node = xmlNewChild(parent, NULL, BAD_CAST tag, NULL);
    node_set(node, "class", class);
    return node;
}

void node_append(Node *node, const char *text)
{
    if (!text)
        return;
    g_autofree char *printable = text_printable(text, true);
    xmlAddChild(node, xmlNewDocText(node->doc, BAD_CAST printable));
}

Node *node_add_text(Node *parent, const char *tag, const char *class, const char *text)
{
    Node *node = node_add(parent, tag, class);
    node_append(node, text);
    return node;
}

Node *node_add_printf(Node *parent, const char *tag, const char *class, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    return node_add_text(parent, tag, class, text);
}

Node *node_add_list(Node *parent, const char *tag)
{
    Node *node = node_add(parent, tag, NULL);
    node->_private = &list_mark;
    return node;
}

Node *node_add_series(Node *parent, const char *tag, const float *values, int count)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? " " : "",
                               isfinite(values[i]) ? plain_number(values[i], SERIES_DIGITS).text
                                                   : "NaN");
    Node *node = node_add_text(parent, tag, NULL, text->str);
    node->_private = &series_mark;
    return node;
}

void node_set(Node *node, const char *name, const char *text)
{
    if (!text)
        return;
    g_autofree char *printable = text_printable(text, true);
    xmlSetProp(node, BAD_CAST name, BAD_CAST printable);
}

void node_set_printf(Node *node, const char *name, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    node_set(node, name, text);
}

static void set_marked(Node *node, const char *name, const char *text, char *mark)
{
    xmlSetProp(node, BAD_CAST name, BAD_CAST text)->_private = mark;
}

void node_set_number(Node *node, const char *name, double value)
{
    if (isfinite(value))
        set_marked(node, name, plain_number(value, SIGNIFICANT_DIGITS).text, &number_mark);
}

void node_set_count(Node *node, const char *name, int count)
{
    if (count > 0)
        set_marked(node, name, plain_number(count, DBL_DIG).text, &number_mark);
}

void node_set_flag(Node *node, const char *name, bool value)
{
    set_marked(node, name, value ? "true" : "false", &flag_mark);
}

void node_set_time(Node *node, const char *name, double seconds)
{
    const Text time = utc_time(seconds);
    if (time.text[0])
        node_set(node, name, time.text);
}

static int append_bytes(void *string, const char *bytes, int length)
{
    g_string_append_len(string, bytes, length);
    return length;
}

GString *document_xml(Document *document)
{
    GString *bytes = g_string_new(NULL);
    xmlSaveFormatFileTo(xmlOutputBufferCreateIO(append_bytes, NULL, bytes, NULL), document->doc,
                        "UTF-8", true);
    return bytes;
}

GString *document_html(Document *document)
{
    GString *bytes = g_string_new(NULL);
    if (!document->doc->intSubset)
        xmlCreateIntSubset(document->doc, BAD_CAST "html", NULL, NULL);
    xmlOutputBuffer *output = xmlOutputBufferCreateIO(append_bytes, NULL, bytes, NULL);
    htmlDocContentDumpFormatOutput(output, document->doc, "UTF-8", false);
    xmlOutputBufferClose(output);
    return bytes;
}

/* Our numbers and flags are JSON as they stand, and "NaN" is not. */
static json_t *literal_json(const char *text)
{
    json_t *value = json_loads(text, JSON_DECODE_ANY, NULL);
    return value ? value : json_null();
}

static json_t *series_json(const char *text)
{
    json_t *array = json_array();
    g_auto(GStrv) numbers = g_strsplit(text, " ", -1);
    for (char **number = numbers; *number; number++)
        json_array_append_new(array, literal_json(*number));
    return array;
}

static json_t *element_json(const Node *node)
{
    if (node->_private == &list_mark) {
        json_t *array = json_array();
        for (const Node *child = node->children; child; child = child->next)
            json_array_append_new(array, element_json(child));
        return array;
    }
    json_t *object = json_object();
    for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
        const char *text = attribute->children ? (const char *)attribute->children->content : "";
        json_object_set_new(object, (const char *)attribute->name,
                            attribute->_private ? literal_json(text) : json_string(text));
    }
    for (const Node *child = node->children; child; child = child->next) {
        if (child->type == XML_ELEMENT_NODE)
            json_object_set_new(object, (const char *)child->name, element_json(child));
        else if (node->_private == &series_mark)
            json_object_set_new(object, "values", series_json((const char *)child->content));
        else
            json_object_set_new(object, "text", json_string((const char *)child->content));
    }
    return object;
}

GString *document_json(const Document *document)
{
    json_t *root = element_json(document);
    char *text = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(SIGNIFICANT_DIGITS));
    GString *bytes = g_string_append_c(g_string_new(text), '\n');
    free(text);
    json_decref(root);
    return bytes;
}
