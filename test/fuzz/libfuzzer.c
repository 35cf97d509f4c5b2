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
const char *__real_g_intern_string(const char *text);
void __lsan_disable(void);
void __lsan_enable(void);

FILE *__wrap_fopen(const char *path, const char *mode)
{
    const bool reads = *mode == 'r'; /* libFuzzer writes the input that failed while the target still runs */
    return __real_fopen(reads && fuzz_is_outside(path) ? "" : path, mode);
}

GDir *__wrap_g_dir_open(const char *path, guint flags, GError **error)
{
    return __real_g_dir_open(fuzz_is_outside(path) ? "" : path, flags, error);
}

/* GLib keeps its old table on purpose each time that 2,048 more names are interned. */
const char *__wrap_g_intern_string(const char *text)
{
    __lsan_disable();
    const char *interned = __real_g_intern_string(text);
    __lsan_enable();
    return interned;
}
// NOLINTEND(clang-diagnostic-reserved-identifier)
