/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/counters/rendezvous.h"

#include "common/descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#define SOCKET_NAME "counters.socket"
#define LOCK_NAME "counters.lock"
#define VERDICT_NAME "counters.absent"

enum {
    LOCK_TRIES = 500,
    LOCK_PAUSE_US = 200,
    VERDICT_SECONDS = 600, /* an administrator may load the msr module meanwhile */
};

static int open_private(const char *path)
{
    mkdir(path, S_IRWXU);
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (folder >= 0 && fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
        !(status.st_mode & (S_IWGRP | S_IWOTH)))
        return folder;
    descriptor_close(folder);
    return -1;
}

int rendezvous_open(const char *folder, char **path)
{
    *path = g_strdup(folder);
    const int opened = open_private(*path);
    if (opened >= 0 || geteuid() == 0)
        return opened;
    g_free(*path);
    *path = g_strdup_printf("/tmp/nperf-%u", geteuid());
    return open_private(*path);
}

/* Closing the result gives the lock up. It is only ever held for a few system calls. */
static int take_lock(int folder)
{
    const int lock = openat(folder, LOCK_NAME, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    for (int tries = 0; lock >= 0 && tries < LOCK_TRIES; tries++) {
        if (flock(lock, LOCK_EX | LOCK_NB) == 0)
            return lock;
        g_usleep(LOCK_PAUSE_US);
    }
    descriptor_close(lock);
    return -1;
}

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static int listen_at(int folder, const struct sockaddr_un *address)
{
    const int listener = new_socket();
    unlinkat(folder, SOCKET_NAME, 0);
    if (bind(listener, address, sizeof *address) == 0 &&
        fchmodat(folder, SOCKET_NAME, S_IRUSR | S_IWUSR, 0) == 0 &&
        listen(listener, SOMAXCONN) == 0)
        return listener;
    descriptor_close(listener);
    return -1;
}

int rendezvous_connect(int folder, int *listener)
{
    *listener = -1;
    /* The folder's own path may be too long for an address. */
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/" SOCKET_NAME, folder);
    g_auto(Descriptor) lock = take_lock(folder);
    if (lock < 0)
        return -1;
    g_auto(Descriptor) connection = new_socket();
    if (connect(connection, &address, sizeof address) == 0)
        return g_steal_fd(&connection);
    if (errno != ENOENT && errno != ECONNREFUSED)
        return -1;
    g_auto(Descriptor) created = listen_at(folder, &address);
    if (connect(connection, &address, sizeof address) != 0)
        return -1;
    *listener = g_steal_fd(&created);
    return g_steal_fd(&connection);
}

bool rendezvous_close(int folder, int listener)
{
    g_auto(Descriptor) lock = take_lock(folder);
    if (poll(&(struct pollfd){listener, POLLIN, 0}, 1, 0) > 0)
        return false;
    if (lock >= 0)
        unlinkat(folder, SOCKET_NAME, 0);
    return true;
}

/* A symbolic link is a small file that is written, and read, in one step. */
void rendezvous_set_verdict(int folder, Gap gap)
{
    unlinkat(folder, VERDICT_NAME, 0);
    const int ignored G_GNUC_UNUSED =
        symlinkat((char[]){(char)('0' + gap), 0}, folder, VERDICT_NAME);
}

Gap rendezvous_verdict(int folder, time_t since)
{
    struct stat status;
    char digit;
    if (fstatat(folder, VERDICT_NAME, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        status.st_mtime < MAX(since, time(NULL) - VERDICT_SECONDS) ||
        readlinkat(folder, VERDICT_NAME, &digit, 1) != 1)
        return GAP_NONE;
    return (Gap)(digit - '0');
}
