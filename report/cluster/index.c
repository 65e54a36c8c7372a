/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/cluster/index.h"

#include "common/descriptor.h"
#include "common/error.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

enum {
    COMMIT_MICROSECONDS = 2 * G_USEC_PER_SEC, /* the work that a kill can cost */
    LOCK_MICROSECONDS = 50000,
    NAME_DIGITS = 16,
};

/* A report reads all of "runs" and a few rows of "remedies", so the prose stands apart. */
static const char SCHEMA[] =
    "PRAGMA page_size = 16384; BEGIN;"
    "CREATE TABLE state (fingerprint TEXT, updated REAL);"
    "CREATE TABLE folders (path TEXT PRIMARY KEY, owner INT, stamp INT, files INT, problem TEXT)"
    " WITHOUT ROWID;"
    "CREATE INDEX problems ON folders (path) WHERE problem NOT NULL;"
    "CREATE TABLE runs (path TEXT, number INT, is_last INT, owner INT, entry BLOB,"
    " slurm_start REAL, PRIMARY KEY (path, number)) WITHOUT ROWID;"
    "CREATE INDEX starts ON runs (slurm_start);"
    "CREATE TABLE remedies (path TEXT, number INT, evidence TEXT, advice TEXT, paste TEXT,"
    " PRIMARY KEY (path, number)) WITHOUT ROWID;"
    "PRAGMA user_version = " G_STRINGIFY(INDEX_VERSION) ";";

struct index {
    char *path;
    int lock;
    sqlite3 *database;
    GHashTable *statements; /* by the address of their text */
    gint64 next_commit;     /* 0 outside a transaction */
    int failure;            /* SQLite's code */
};

static bool note(Index *index, int code)
{
    if (!index->failure && code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE)
        index->failure = code;
    return !index->failure;
}

static void execute(Index *index, const char *sql)
{
    if (!index->failure)
        note(index, sqlite3_exec(index->database, sql, NULL, NULL, NULL));
}

static sqlite3_stmt *prepared(Index *index, const char *sql)
{
    sqlite3_stmt *statement = g_hash_table_lookup(index->statements, sql);
    if (!statement && !index->failure &&
        note(index, sqlite3_prepare_v2(index->database, sql, -1, &statement, NULL)))
        g_hash_table_insert(index->statements, (char *)sql, statement);
    return statement;
}

/* True if there is a row. */
static bool step(Index *index, sqlite3_stmt *statement)
{
    const int code = index->failure ? index->failure : sqlite3_step(statement);
    return note(index, code) && code == SQLITE_ROW;
}

/* Runs a statement up to its first row, and returns NULL if it has none. types has a letter for
 * each argument: s for text or NULL, i for gint64, d for a double or NAN, b for a GVariant's bytes.
 */
static sqlite3_stmt *query(Index *index, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = prepared(index, sql);
    if (index->failure)
        return NULL;
    sqlite3_reset(statement);
    va_list args;
    va_start(args, types);
    for (int i = 1; types[i - 1]; i++) {
        if (types[i - 1] == 's') {
            sqlite3_bind_text(statement, i, va_arg(args, const char *), -1, SQLITE_TRANSIENT);
        } else if (types[i - 1] == 'i') {
            sqlite3_bind_int64(statement, i, va_arg(args, gint64));
        } else if (types[i - 1] == 'd') {
            sqlite3_bind_double(statement, i, va_arg(args, double));
        } else {
            GVariant *bytes = va_arg(args, GVariant *);
            sqlite3_bind_blob64(statement, i, g_variant_get_data(bytes), g_variant_get_size(bytes),
                                SQLITE_TRANSIENT);
        }
    }
    va_end(args);
    return step(index, statement) ? statement : NULL;
}

static const char *column_text(sqlite3_stmt *statement, int column)
{
    const unsigned char *text = sqlite3_column_text(statement, column);
    return text ? (const char *)text : "";
}

static double query_number(Index *index, const char *sql)
{
    sqlite3_stmt *row = query(index, sql, "");
    const double number =
        row && sqlite3_column_type(row, 0) != SQLITE_NULL ? sqlite3_column_double(row, 0) : NAN;
    sqlite3_reset(row);
    return number;
}

static void commit(Index *index)
{
    if (index->next_commit)
        execute(index, "COMMIT");
    index->next_commit = 0;
}

/* Before each change that must be made whole or not at all. */
static void begin_change(Index *index)
{
    if (g_get_monotonic_time() > index->next_commit)
        commit(index);
    if (!index->next_commit) {
        execute(index, "BEGIN");
        index->next_commit = g_get_monotonic_time() + COMMIT_MICROSECONDS;
    }
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

static Index *index_new(const char *path, int lock)
{
    Index *index = g_new0(Index, 1);
    index->path = g_strdup(path);
    index->lock = lock;
    index->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    return index;
}

static void open_database(Index *index)
{
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    index->failure = sqlite3_open_v2(index->path, &index->database, flags, NULL);
    execute(index, "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16000");
}

static void close_database(Index *index, bool discard)
{
    g_hash_table_remove_all(index->statements);
    sqlite3_close(g_steal_pointer(&index->database));
    if (discard) {
        g_autofree char *journal = g_strconcat(index->path, "-journal", NULL);
        unlink(journal);
        unlink(index->path);
    }
}

static void create_database(Index *index, const char *fingerprint)
{
    open_database(index);
    execute(index, SCHEMA);
    query(index, "INSERT INTO state VALUES (?, NULL)", "s", fingerprint);
    execute(index, "COMMIT");
}

static bool is_current(Index *index, const char *fingerprint)
{
    if (query_number(index, "PRAGMA user_version") != INDEX_VERSION)
        return false;
    sqlite3_stmt *row = query(index, "SELECT 1 FROM state WHERE fingerprint = ?", "s", fingerprint);
    sqlite3_reset(row);
    return row != NULL;
}

static char *private_folder(GError **error)
{
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "nperf", NULL);
    struct stat status;
    if (g_mkdir_with_parents(folder, 0700) < 0 || stat(folder, &status) < 0)
        error_set_errno(error, "cannot make the folder %s", folder);
    else if (status.st_uid != geteuid())
        error_set(error, "%s belongs to another user", folder);
    else if ((status.st_mode & 0077) && chmod(folder, 0700) < 0)
        error_set_errno(error, "cannot make %s private", folder);
    else
        return g_steal_pointer(&folder);
    return NULL;
}

static int take_lock(const char *index_path, Progress progress, GError **error)
{
    g_autofree char *path = g_strconcat(index_path, ".lock", NULL);
    g_auto(Descriptor) lock = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    while (lock < 0 || flock(lock, LOCK_EX | LOCK_NB) < 0) {
        if (lock < 0 || errno != EWOULDBLOCK) {
            error_set_errno(error, "cannot lock %s", path);
            return -1;
        }
        progress("Waiting for another run that has the index", 0, 0);
        g_usleep(LOCK_MICROSECONDS);
    }
    return g_steal_fd(&lock);
}

Index *index_open(const char *store, const char *fingerprint, Progress progress, GError **error)
{
    g_autofree char *folder = private_folder(error);
    if (!folder)
        return NULL;
    g_autofree char *real = realpath(store, NULL);
    g_autofree char *name =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, real ? real : store, -1);
    g_autofree char *path = g_strdup_printf("%s/index-%.*s.sqlite", folder, NAME_DIGITS, name);
    const int lock = take_lock(path, progress, error);
    if (lock < 0)
        return NULL;
    g_autoptr(Index) index = index_new(path, lock);
    const mode_t mask = umask(0077);
    open_database(index);
    if (!is_current(index, fingerprint)) {
        close_database(index, true);
        create_database(index, fingerprint);
    }
    umask(mask);
    return index_check(index, error) ? g_steal_pointer(&index) : NULL;
}

Index *index_open_temporary(void)
{
    Index *index = index_new("", -1);
    create_database(index, "");
    return index;
}

void index_close(Index *index)
{
    if (!index)
        return;
    commit(index);
    close_database(index, index_is_damaged(index));
    descriptor_close(index->lock);
    g_hash_table_unref(index->statements);
    g_free(index->path);
    g_free(index);
}

bool index_check(const Index *index, GError **error)
{
    return !index->failure ||
           fail(error, "cannot use the index %s: %s", index->path, sqlite3_errstr(index->failure));
}

bool index_is_damaged(const Index *index)
{
    return index->failure == SQLITE_CORRUPT || index->failure == SQLITE_NOTADB ||
           index->failure == SQLITE_ERROR || index->failure == SQLITE_CONSTRAINT;
}

const char *index_path(const Index *index)
{
    return index->path;
}

double index_updated(Index *index)
{
    return query_number(index, "SELECT updated FROM state");
}

void index_set_updated(Index *index)
{
    begin_change(index);
    query(index, "UPDATE state SET updated = ?", "d", (double)time(NULL));
    commit(index);
}

double index_first_slurm_job(Index *index)
{
    return query_number(index, "SELECT min(slurm_start) FROM runs");
}

/* "0" follows "/", so the paths in home 7 are those from "7/" up to "70". */
GPtrArray *index_homes(Index *index)
{
    GPtrArray *homes = g_ptr_array_new_with_free_func(g_free);
    sqlite3_stmt *row;
    while (
        (row = query(index, "SELECT path FROM folders WHERE path >= ? || '0' ORDER BY path LIMIT 1",
                     "s", homes->len ? homes->pdata[homes->len - 1] : ""))) {
        const char *path = column_text(row, 0);
        g_ptr_array_add(homes, g_strndup(path, strcspn(path, "/")));
    }
    return homes;
}

GArray *index_folders(Index *index, const char *home)
{
    GArray *folders = folder_array_new();
    sqlite3_stmt *row = query(
        index, "SELECT path, stamp, files FROM folders WHERE path > ?1 || '/' AND path < ?1 || '0'",
        "s", home);
    for (bool more = row != NULL; more; more = step(index, row)) {
        const Folder folder = {.path = g_strdup(column_text(row, 0)),
                               .stamp = sqlite3_column_int64(row, 1),
                               .files = sqlite3_column_int64(row, 2)};
        g_array_append_val(folders, folder);
    }
    return folders;
}

void index_forget(Index *index, const char *path)
{
    begin_change(index);
    query(index, "DELETE FROM folders WHERE path = ?", "s", path);
    query(index, "DELETE FROM runs WHERE path = ?", "s", path);
    query(index, "DELETE FROM remedies WHERE path = ?", "s", path);
}

/* False if the entry is not sound. */
static bool put_run(Index *index, const Folder *folder, GVariant *runs, gint64 number)
{
    g_autoptr(GVariant) bytes = NULL;
    g_autofree char *evidence = NULL, *advice = NULL, *paste = NULL;
    g_variant_get_child(runs, number, "(@ay(sss))", &bytes, &evidence, &advice, &paste);
    Entry entry;
    if (!entry_decode(g_variant_get_data(bytes), g_variant_get_size(bytes), &entry))
        return false;
    const gint64 is_last = (gsize)number + 1 == g_variant_n_children(runs);
    query(index, "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?)", "siiibd", folder->path, number,
          is_last, (gint64)folder->owner, bytes,
          entry.numbers.by_slurm ? entry.numbers.start : NAN);
    query(index, "INSERT INTO remedies VALUES (?, ?, ?, ?, ?)", "sisss", folder->path, number,
          evidence, advice, paste);
    return true;
}

void index_put(Index *index, const Folder *folder, GVariant *runs, const char *problem)
{
    index_forget(index, folder->path);
    for (gsize number = 0; runs && number < g_variant_n_children(runs); number++) {
        if (!put_run(index, folder, runs, (gint64)number))
            problem = "its reader's reply makes no sense";
    }
    query(index, "INSERT INTO folders VALUES (?, ?, ?, ?, ?)", "siiis", folder->path,
          (gint64)folder->owner, folder->stamp, folder->files, problem);
}

static bool read_row(Index *index, sqlite3_stmt *statement, const void *bytes, IndexRow *row)
{
    row->number = sqlite3_column_int(statement, 1);
    row->is_last = sqlite3_column_int(statement, 2);
    row->owner = (uid_t)sqlite3_column_int64(statement, 3);
    return entry_decode(bytes, sqlite3_column_bytes(statement, 4), &row->entry) ||
           note(index, SQLITE_CORRUPT);
}

bool index_next(Index *index, IndexRow *row)
{
    sqlite3_stmt *statement = prepared(
        index, "SELECT path, number, is_last, owner, entry FROM runs ORDER BY path, number");
    if (!step(index, statement))
        return false;
    row->path = column_text(statement, 0);
    return read_row(index, statement, sqlite3_column_blob(statement, 4), row);
}

Remedy *index_fetch(Index *index, const char *path, int number, IndexRow *row)
{
    sqlite3_stmt *found =
        query(index,
              "SELECT path, number, is_last, owner, entry, evidence, advice, paste"
              " FROM runs JOIN remedies USING (path, number) WHERE path = ? AND number = ?",
              "si", path, (gint64)number);
    if (!found) {
        note(index, SQLITE_CORRUPT);
        return NULL;
    }
    g_autoptr(Remedy) remedy = g_new(Remedy, 1);
    GStringChunk *strings = remedy->strings = g_string_chunk_new(1024);
    const char *blob = sqlite3_column_blob(found, 4);
    const char *bytes =
        g_string_chunk_insert_len(strings, blob ? blob : "", sqlite3_column_bytes(found, 4));
    row->path = g_string_chunk_insert(strings, path);
    remedy->evidence = g_string_chunk_insert(strings, column_text(found, 5));
    remedy->advice = g_string_chunk_insert(strings, column_text(found, 6));
    remedy->paste = g_string_chunk_insert(strings, column_text(found, 7));
    return read_row(index, found, bytes, row) ? g_steal_pointer(&remedy) : NULL;
}

void remedy_free(Remedy *remedy)
{
    if (remedy)
        g_string_chunk_free(remedy->strings);
    g_free(remedy);
}

bool index_next_problem(Index *index, Folder *folder, const char **problem)
{
    sqlite3_stmt *statement = prepared(
        index,
        "SELECT path, owner, problem FROM folders INDEXED BY problems WHERE problem NOT NULL");
    if (!step(index, statement))
        return false;
    *folder = (Folder){.path = (char *)column_text(statement, 0),
                       .owner = (uid_t)sqlite3_column_int64(statement, 1)};
    *problem = column_text(statement, 2);
    return true;
}
