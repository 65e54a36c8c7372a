/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/symbols.h"

#include <gelf.h>
#include <string.h>

struct symbols {
    GArray *list; /* Symbol, in order */
    char *names;
};

static Elf_Scn *find_section(Elf *elf, GElf_Word type)
{
    GElf_Shdr header;
    for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
        if (gelf_getshdr(section, &header) && header.sh_type == type)
            return section;
    }
    return NULL;
}

static Elf_Data *read_table(Elf_Scn *section, GElf_Shdr *header)
{
    if (!section || !gelf_getshdr(section, header) || header->sh_size > SYMBOLS_MAX_TABLE)
        return NULL;
    Elf_Data *data = elf_getdata(section, NULL);
    return data && data->d_buf ? data : NULL;
}

static bool find_offset(Elf *elf, const GElf_Sym *symbol, uint64_t *offset)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_getscn(elf, symbol->st_shndx);
    if (!section || !gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
        return false;
    *offset = symbol->st_value - header.sh_addr + header.sh_offset;
    return true;
}

static void add_functions(Symbols *symbols, Elf *elf, Elf_Scn *section)
{
    GElf_Shdr header;
    Elf_Data *table = read_table(section, &header);
    const Elf_Data *names = table ? read_table(elf_getscn(elf, header.sh_link), &header) : NULL;
    if (!names)
        return;
    symbols->names = g_malloc0(names->d_size + 1);
    memcpy(symbols->names, names->d_buf, names->d_size);
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(table, i, &entry); i++) {
        Symbol symbol;
        if (GELF_ST_TYPE(entry.st_info) != STT_FUNC || entry.st_size == 0 ||
            entry.st_name >= names->d_size || !find_offset(elf, &entry, &symbol.span.start))
            continue;
        char *name = symbols->names + entry.st_name;
        name[strnlen(name, SYMBOLS_MAX_NAME)] = '\0';
        symbol.name = name;
        symbol.span.end = symbol.span.start + entry.st_size;
        g_array_append_val(symbols->list, symbol);
    }
}

/* Among the names of one function, the shortest comes last and is the one that is found. */
static int compare_symbols(const void *left, const void *right)
{
    const Symbol *a = left, *b = right;
    if (a->span.start != b->span.start)
        return a->span.start < b->span.start ? -1 : 1;
    return (int)strlen(b->name) - (int)strlen(a->name);
}

Symbols *symbols_read(int fd)
{
    Symbols *symbols = g_new0(Symbols, 1);
    symbols->list = g_array_new(FALSE, FALSE, sizeof(Symbol));
    elf_version(EV_CURRENT);
    /* Not mapped: the job could truncate the file, and we would get SIGBUS. */
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    if (!elf)
        return symbols;
    add_functions(symbols, elf, find_section(elf, SHT_SYMTAB));
    if (!symbols->names)
        add_functions(symbols, elf, find_section(elf, SHT_DYNSYM));
    elf_end(elf);
    g_array_sort(symbols->list, compare_symbols);
    return symbols;
}

void symbols_free(Symbols *symbols)
{
    if (!symbols)
        return;
    g_array_unref(symbols->list);
    g_free(symbols->names);
    g_free(symbols);
}

const Symbol *symbols_find(const Symbols *symbols, uint64_t offset)
{
    return spans_find(symbols->list, offset);
}
