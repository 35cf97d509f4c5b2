/* Files and pipes as text. Every input is opened here, and only this module knows of encodings: what it gives
 * is UTF-8 without a byte order mark. Line ends stay as they are. */
#pragma once

#include <gio/gio.h>

#include "sim/input/document/opened_files.h"
#include "sim/input/document/value.h"

/* A stream of `path`, or of standard input for "-". It is added to `opened`, unless that is NULL. */
GInputStream *text_file_open(const char *path, int limit_mib, OpenedFiles *opened, GError **error);

/* Up to `size` of the next bytes, which stay to be read, as a string for the caller to free. */
char *text_file_peek(GInputStream *file, size_t size);

/* For those who stream. The first gives the number of bytes read: 0 at the end, and -1 on failure. The others
 * refuse too many bytes, and a NUL or a byte order mark in `text`, which begins at `origin`. */
gssize text_file_read_block(GInputStream *file, char *block, size_t size, Origin origin, GError **error);
bool text_file_check_size(size_t bytes, int limit_mib, Origin origin, GError **error);
bool text_file_check(const GString *text, Origin origin, GError **error);

/* What is left of a stream, if that is at most `limit_mib`. It has no NUL, and a stray byte becomes U+FFFD.
 * For the caller to free. */
char *text_file_read_rest(GInputStream *file, Origin origin, int limit_mib, GError **error);

/* The same for a whole file. `length` may be NULL. */
char *text_file_read(const char *path, int limit_mib, size_t *length, OpenedFiles *opened, GError **error);

/* Whether it can be read only once, or only by this process. */
bool text_file_is_pipe(const char *path);

/* What messages call the file. Interned. */
const char *text_file_name(const char *path);

/* In any case; `extension` is given without its dot. */
bool text_file_has_extension(const char *path, const char *extension);
