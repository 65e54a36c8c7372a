/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The functions of an ELF file, by their offsets in the file. */
#pragma once

#include "collector/code/span.h"

enum {
    SYMBOLS_MAX_TABLE = 64 << 20, /* bytes; a larger table of symbols or names is not read */
    SYMBOLS_MAX_NAME = 400,       /* bytes; a longer name is cut */
};

typedef struct {
    Span span;
    const char *name;
} Symbol;

typedef struct symbols Symbols;

/* A file that is damaged or not ELF has no symbols, nor has descriptor -1. */
Symbols *symbols_read(int fd);
void symbols_free(Symbols *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Symbols, symbols_free)

/* NULL if no function covers the offset. */
const Symbol *symbols_find(const Symbols *symbols, uint64_t offset);
