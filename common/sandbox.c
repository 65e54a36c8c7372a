/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "common/sandbox.h"

#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    NO_GROUP = 65534
};

static void limit_memory(void)
{
    /* AddressSanitizer has mapped terabytes by now. */
#ifndef __SANITIZE_ADDRESS__
    const rlim_t most = (rlim_t)4 << 30;
    struct rlimit limit;
    if (getrlimit(RLIMIT_DATA, &limit) == 0 && limit.rlim_cur > most)
        setrlimit(RLIMIT_DATA, &(struct rlimit){most, most});
#endif
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
}

void sandbox_isolate(int reply)
{
    const int moved = fcntl(reply, F_DUPFD, SANDBOX_REPLY_FD + 1), null = open("/dev/null", O_RDWR);
    for (int fd = 0; fd < SANDBOX_REPLY_FD; fd++)
        dup2(null, fd);
    dup2(moved, SANDBOX_REPLY_FD);
    closefrom(SANDBOX_REPLY_FD + 1);
    setsid();
    limit_memory();
}

bool sandbox_become(uid_t owner)
{
    if (geteuid() == 0 && owner != 0) {
        const struct passwd *account = getpwuid(owner);
        const gid_t group = account ? account->pw_gid : NO_GROUP;
        if (setgroups(0, NULL) < 0 || setresgid(group, group, group) < 0 ||
            setresuid(owner, owner, owner) < 0)
            return false;
    }
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    return syscall(SYS_capset, &header, none) == 0 && prctl(PR_SET_DUMPABLE, 0) == 0 &&
           prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
}
