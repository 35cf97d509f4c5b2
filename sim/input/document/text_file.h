/* A whole file as text, however an editor or a shell saved it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Reads `path`, or standard input for "-", and refuses more than `limit_mib`. The text is valid UTF-8 without
 * a byte order mark or a NUL; UTF-16 is known by its mark, and a stray byte becomes U+FFFD. Line ends stay
 * as they are. For the caller to free; `length` may be NULL. */
char *text_file_read(const char *path, int limit_mib, size_t *length, GError **error);

/* What messages call the file. Interned. */
const char *text_file_name(const char *path);

/* In any case; `extension` is given without its dot. */
bool text_file_has_extension(const char *path, const char *extension);
