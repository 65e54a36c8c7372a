/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/render/page.h"

#include <math.h>

/* The assembler includes the file, with a terminating zero. */
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection");        \
    extern const char name[] __attribute__((visibility("hidden")))

EMBED(page_style, "report/render/page.css");
EMBED(page_script, "report/render/page.js");

/* Should text ever get into a page as markup, it could neither run nor fetch anything. */
static char *security_policy(void)
{
    guint8 digest[32];
    gsize size = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)page_script, -1);
    g_checksum_get_digest(checksum, digest, &size);
    g_autofree char *hash = g_base64_encode(digest, size);
    return g_strdup_printf(
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-%s'",
        hash);
}

static void add_meta(Node *head, const char *kind, const char *name, const char *content)
{
    Node *meta = node_add(head, "meta", NULL);
    node_set(meta, kind, name);
    node_set(meta, "content", content);
}

static void add_head(Document *page, const char *title)
{
    Node *head = node_add(page, "head", NULL);
    g_autofree char *policy = security_policy();
    node_set(node_add(head, "meta", NULL), "charset", "utf-8");
    add_meta(head, "http-equiv", "Content-Security-Policy", policy);
    add_meta(head, "name", "viewport", "width=device-width, initial-scale=1");
    node_add_printf(head, "title", NULL, "%s \u2013 nperf", title);
    /* Otherwise a browser asks the server for one. */
    Node *icon = node_add(head, "link", NULL);
    node_set(icon, "rel", "icon");
    node_set(icon, "href", "data:,");
    node_add_text(head, "style", NULL, page_style);
}

Document *page_new(const char *title, const char *subtitle, Node **body)
{
    Document *page = document_new("html");
    node_set(page, "lang", "en");
    add_head(page, title);
    Node *frame = node_add(page, "body", NULL);
    Node *header = node_add(frame, "header", NULL);
    node_add_text(header, "h1", NULL, title);
    if (subtitle)
        node_add_text(header, "p", NULL, subtitle);
    *body = node_add(frame, "main", NULL);
    node_add_text(frame, "footer", NULL, "Written by nperf " NPERF_VERSION);
    node_add_text(frame, "script", NULL, page_script);
    return page;
}

Node *page_section(Node *parent, const char *heading, const char *explanation)
{
    Node *section = node_add(parent, "section", "card");
    node_add_text(section, "h2", NULL, heading);
    if (explanation)
        node_add_text(section, "p", "explain", explanation);
    return section;
}

Node *page_details(Node *parent, const char *summary)
{
    Node *details = node_add(parent, "details", NULL);
    node_add_text(details, "summary", NULL, summary);
    return details;
}

Node *page_tile(Node *tiles, const char *label, const char *value, const char *explanation)
{
    Node *tile = node_add(tiles, "div", "tile");
    node_add_text(tile, "div", "label", label);
    node_add_text(tile, "div", "value", value);
    if (explanation)
        node_add_text(tile, "p", "explain", explanation);
    return tile;
}

void page_bar(Node *bars, const char *label, double share, const char *value, const char *class)
{
    Node *row = node_add(bars, "div", "bar");
    node_set(node_add_text(row, "span", "label", label), "title", label);
    Node *fill = node_add(node_add(row, "span", "track"), "span", class);
    node_set_printf(fill, "style", "width:%.1f%%", 100 * fmin(fmax(share, 0), 1));
    node_add_text(row, "span", "number", value);
}

void page_fact(Node *list, const char *name, const char *value)
{
    if (!value || !*value)
        return;
    node_add_text(list, "dt", NULL, name);
    node_add_text(list, "dd", NULL, value);
}

void page_legend(Node *legend, const char *class, const char *label)
{
    Node *entry = node_add(legend, "span", NULL);
    node_add(entry, "i", class);
    node_append(entry, label);
}

const char *tone_class(Tone tone)
{
    static const char *const classes[] = {
        [TONE_PLAIN] = "plain", [TONE_STRONG] = "neutral",  [TONE_FAINT] = "faint",
        [TONE_GOOD] = "good",   [TONE_WARNING] = "warning", [TONE_BAD] = "bad",
    };
    return classes[tone];
}

const char *series_class(size_t n)
{
    static const char *const classes[] = {"s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7"};
    return classes[n % G_N_ELEMENTS(classes)];
}
