/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "common/author.h"

#include "common/descriptor.h"
#include "common/error.h"
#include "common/sandbox.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum {
    MAX_REPLY_BYTES = 3 << 29,
    READ_BYTES = 64 << 10,
    SILENCE_SECONDS = 60,
    UNMAPPED_UID = 65534,
    STORE_LEVELS = 3,      /* UID, JOB and the file */
    EXIT_WITH_MESSAGE = 2, /* the child has sent its error in place of the bytes */
    MAX_MESSAGE_BYTES = 1024,
};

/* Who decides what a path leads to: the owner of a link in the part of it that users make in a
 * store; or else the file's, and if that is root, the folders'. */
bool author_find(const char *path, uid_t *author, GError **error)
{
    *author = 0;
    if (geteuid() != 0)
        return true;
    struct stat status;
    if (stat(path, &status) < 0)
        return fail(error, "%s", g_strerror(errno));
    *author = status.st_uid;
    g_autofree char *above = g_strdup(path);
    for (int level = 0; level < STORE_LEVELS; level++) {
        g_autofree char *entry = above;
        above = g_path_get_dirname(entry);
        if (lstat(entry, &status) < 0)
            return fail(error, "%s", g_strerror(errno));
        if (status.st_uid != 0 && (*author == 0 || S_ISLNK(status.st_mode)))
            *author = status.st_uid;
    }
    return true;
}

/* Root enters the folder, since the author may be unable to reach an archive. A root that cannot
 * name the file's owner is only a container's, and has no privilege to lose. */
static GBytes *read_as(uid_t author, const char *path, AuthorReader *reader, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    if (chdir(folder) < 0 || (!sandbox_become(author) && author != UNMAPPED_UID)) {
        error_set_errno(error, "cannot take the place of user %u", author);
        return NULL;
    }
    return reader(name, error);
}

G_NORETURN static void serve(uid_t author, const char *path, AuthorReader *reader, int reply)
{
    sandbox_isolate(reply);
    GError *error = NULL;
    GBytes *bytes = read_as(author, path, reader, &error);
    size_t size = bytes ? 0 : strlen(error->message);
    const void *data = bytes ? g_bytes_get_data(bytes, &size) : error->message;
    FILE *stream = fdopen(SANDBOX_REPLY_FD, "w");
    if (!stream || (size > 0 && fwrite(data, size, 1, stream) != 1) || fflush(stream) != 0)
        _exit(EXIT_FAILURE);
    _exit(bytes ? EXIT_SUCCESS : EXIT_WITH_MESSAGE);
}

/* NULL if the child falls silent or does not stop. */
static GBytes *receive(int socket)
{
    const struct timeval silence = {.tv_sec = SILENCE_SECONDS};
    setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &silence, sizeof silence);
    g_autoptr(GByteArray) received = g_byte_array_new();
    guint8 part[READ_BYTES];
    ssize_t length;
    while ((length = TEMP_FAILURE_RETRY(read(socket, part, sizeof part))) > 0 &&
           received->len < MAX_REPLY_BYTES)
        g_byte_array_append(received, part, (guint)length);
    return length == 0 ? g_byte_array_free_to_bytes(g_steal_pointer(&received)) : NULL;
}

static GBytes *await_reply(pid_t child, int socket, GError **error)
{
    g_autoptr(GBytes) reply = receive(socket);
    /* One that is exiting keeps its status. */
    int status = 0;
    kill(child, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    if (reply && status == 0)
        return g_steal_pointer(&reply);
    size_t size = 0;
    const char *message = reply ? g_bytes_get_data(reply, &size) : NULL;
    if (size > 0 && status == W_EXITCODE(EXIT_WITH_MESSAGE, 0))
        error_set(error, "%.*s", (int)MIN(size, MAX_MESSAGE_BYTES), message);
    else
        error_set(error, "its reader died or hung");
    return NULL;
}

GBytes *author_read(uid_t author, const char *path, AuthorReader *reader, GError **error)
{
    int ends[2] = {-1, -1};
    const pid_t child = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 ? -1 : fork();
    if (child == 0)
        serve(author, path, reader, ends[1]);
    g_auto(Descriptor) ours = ends[0];
    descriptor_close(ends[1]);
    if (child < 0) {
        error_set_errno(error, "cannot start its reader");
        return NULL;
    }
    return await_reply(child, ours, error);
}
