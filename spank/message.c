/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "spank/message.h"

#include <stdarg.h>
#include <stdio.h>

int message_fail(Message *message, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message->text, sizeof message->text, format, arguments);
    va_end(arguments);
    blank_controls(message->text);
    return -1;
}

void blank_controls(char *text)
{
    for (; *text; text++) {
        if ((unsigned char)*text < ' ' || *text == '\x7f')
            *text = ' ';
    }
}
