/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "spank/closing.h"

#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LEAD "nperf: "

enum {
    REPORT_TIMEOUT_MS = 2000,
    WRITE_TIMEOUT_MS = 1000,
    MAX_ARGUMENTS = 10,
    MAX_TEXT = PIPE_BUF, /* a pipe that has room takes so much without a wait */
};

static void list_arguments(const Settings *settings, const Closing *closing, const char **arguments)
{
    *arguments++ = settings->report_command;
    *arguments++ = "report";
    *arguments++ = "--brief";
    if (settings->config[0]) {
        *arguments++ = "--config";
        *arguments++ = settings->config;
    }
    if (closing->store && closing->store[0]) {
        *arguments++ = "--store";
        *arguments++ = closing->store;
    }
    *arguments++ = closing->job;
    *arguments = NULL;
}

/* True if a text came whole and in time. */
static bool read_text(int descriptor, char text[MAX_TEXT], Deadline deadline)
{
    size_t length = 0;
    while (length < MAX_TEXT - 1 && deadline_wait(deadline, descriptor, POLLIN)) {
        const ssize_t count = read(descriptor, text + length, MAX_TEXT - 1 - length);
        if (count <= 0) {
            text[length] = '\0';
            return count == 0 && length > 0;
        }
        length += count;
    }
    return false;
}

static bool run_report(const Settings *settings, const Closing *closing, Deadline deadline,
                       char text[MAX_TEXT])
{
    const char *arguments[MAX_ARGUMENTS];
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return false;
    list_arguments(settings, closing, arguments);
    const Launch launch = {
        .arguments = arguments,
        .environment = closing->environment,
        .descriptor = ends[1],
        .inherit_as = STDOUT_FILENO,
        .identity = closing->identity,
    };
    Child child;
    Message unused;
    const bool started = child_start(&launch, &child, &unused) == 0;
    close(ends[1]);
    const bool ready =
        started && read_text(ends[0], text, deadline) && child_succeeds(&child, deadline);
    close(ends[0]);
    child_end(&child);
    return ready;
}

void closing_tell(const char *format, ...)
{
    char text[MAX_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (deadline_wait(deadline_after(WRITE_TIMEOUT_MS), STDERR_FILENO, POLLOUT))
        dprintf(STDERR_FILENO, "%s", text);
}

void closing_print(const Settings *settings, const Closing *closing)
{
    char text[MAX_TEXT];
    const Deadline deadline = deadline_after(REPORT_TIMEOUT_MS);
    /* The user chooses the file and can sway the report, so root writes only what reads as ours. */
    if (run_report(settings, closing, deadline, text) && strncmp(text, LEAD, strlen(LEAD)) == 0)
        closing_tell("%s", text);
    else if (closing->has_record || deadline_has_passed(deadline))
        closing_tell(LEAD "full report: %s report %s%s%s%s\n", settings->report_command,
                     settings->config[0] ? "--config " : "", settings->config,
                     settings->config[0] ? " " : "", closing->job);
}
