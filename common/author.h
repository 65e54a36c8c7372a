/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Root opens no file that a user has put in the store: the user could point it anywhere, or craft
 * it against a parser. A child does, with that user's ids, and hands over plain bytes. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

/* The user in whose place the caller must read this path, or 0 if it may do so itself. */
bool author_find(const char *path, uid_t *author, GError **error);

typedef GBytes *AuthorReader(const char *path, GError **error);

/* What the reader makes of the file in a child with the author's ids, or its error. The bytes are
 * no more trustworthy than the author. */
GBytes *author_read(uid_t author, const char *path, AuthorReader *reader, GError **error);
