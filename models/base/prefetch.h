/* A hint to the processor that memory will soon be read. It has no effect on results. */
#pragma once

#include <stddef.h>

enum {
    CACHE_LINE_BYTES = 64
};

/* `bytes` is above 0. */
static inline void prefetch(const void *from, size_t bytes)
{
    const char *first = from;
    for (size_t at = 0; at < bytes; at += CACHE_LINE_BYTES) {
        __builtin_prefetch(first + at);
    }
    __builtin_prefetch(first + bytes - 1);
}
