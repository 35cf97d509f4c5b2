/* The entry point for libFuzzer, and the guard that keeps inputs from reading files that are not theirs. */
#include <stdio.h>

#include "test/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_feed(data, size);
    return 0;
}

// NOLINTBEGIN(clang-diagnostic-reserved-identifier): the linker's --wrap sets the names
FILE *__real_fopen(const char *path, const char *mode);
GDir *__real_g_dir_open(const char *path, guint flags, GError **error);

FILE *__wrap_fopen(const char *path, const char *mode)
{
    const bool reads = *mode == 'r'; /* libFuzzer writes the input that failed while the target still runs */
    return __real_fopen(reads && fuzz_is_outside(path) ? "" : path, mode);
}

GDir *__wrap_g_dir_open(const char *path, guint flags, GError **error)
{
    return __real_g_dir_open(fuzz_is_outside(path) ? "" : path, flags, error);
}

/* GLib abandons its table each time that 2,048 more names are interned, which would count as a leak. */
const char *__wrap_g_intern_string(const char *text)
{
    static GMutex lock;
    static GStringChunk *names;
    g_mutex_lock(&lock);
    names = names ? names : g_string_chunk_new(BUFSIZ);
    const char *interned = text ? g_string_chunk_insert_const(names, text) : NULL;
    g_mutex_unlock(&lock);
    return interned;
}

const char *__wrap_g_intern_static_string(const char *text)
{
    return __wrap_g_intern_string(text);
}
// NOLINTEND(clang-diagnostic-reserved-identifier)
