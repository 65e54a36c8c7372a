/* SPDX-License-Identifier: GPL-3.0-or-later */
/* libFuzzer's entry points. FUZZ_TARGET names the target. */
#include "tests/fuzz/targets.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

static const char *const odd_numbers[] = {
    "0",          "1",          "-1",          "0.5",   "1e-9",  "1e-40",
    "1e-320",     "1023",       "16383",       "16384", "65536", "3e8",
    "2147483647", "4294967296", "-2147483648", "1e13",  "1e19",  "3e38",
    "-3e38",      "1e308",      "-1e308",      "nan",   "inf",   "18446744073709551615",
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
    g_autoptr(GString) input = g_string_new_len((const char *)data, (gssize)size);
    fuzz_target(g_getenv("FUZZ_TARGET"))(input);
    return 0;
}

static bool is_in_number(uint8_t byte)
{
    return g_ascii_isdigit(byte) || byte == '.' || byte == 'e' || byte == '+';
}

/* Every other mutation puts an odd number in place of one, which changes of bytes seldom do. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    const size_t choice = seed % (2 * G_N_ELEMENTS(odd_numbers));
    size_t start = seed / (2 * G_N_ELEMENTS(odd_numbers)) % (size + 1);
    while (start < size && !g_ascii_isdigit(data[start]))
        start++;
    if (choice >= G_N_ELEMENTS(odd_numbers) || start == size)
        return LLVMFuzzerMutate(data, size, room);
    while (start > 0 && is_in_number(data[start - 1]))
        start--;
    size_t end = start;
    while (end < size && is_in_number(data[end]))
        end++;
    const size_t length = strlen(odd_numbers[choice]), new_size = size - (end - start) + length;
    if (new_size > room)
        return LLVMFuzzerMutate(data, size, room);
    memmove(data + start + length, data + end, size - end);
    memcpy(data + start, odd_numbers[choice], length);
    return new_size;
}
