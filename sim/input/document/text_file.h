/* Files and pipes as text, however an editor or a shell saved them. Only this module knows of encodings: what
 * it gives is UTF-8 without a byte order mark. UTF-16 is known by its mark. Line ends stay as they are. */
#pragma once

#include <stdio.h>

#include "sim/input/document/value.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

/* A stream of `path`, or of standard input for "-". Only UTF-16 is read ahead of the caller. */
FILE *text_file_open(const char *path, int limit_mib, GError **error);

/* Its next bytes as a string. They stay to be read. */
void text_file_peek(FILE *file, char *head, size_t size);

/* For those who stream: refuse too many bytes; and a failed read, a NUL or a mark in `text`, which begins at
 * `origin`. */
bool text_file_check_size(size_t bytes, int limit_mib, Origin origin, GError **error);
bool text_file_check(FILE *file, const GString *text, Origin origin, GError **error);

/* What is left of a stream, if that is at most `limit_mib`. It has no NUL, and a stray byte becomes U+FFFD.
 * For the caller to free. */
char *text_file_read_rest(FILE *file, Origin origin, int limit_mib, GError **error);

/* The same for a whole file. `length` may be NULL. */
char *text_file_read(const char *path, int limit_mib, size_t *length, GError **error);

/* Whether it can be read only once, or only by this process. */
bool text_file_is_pipe(const char *path);

/* What messages call the file. Interned. */
const char *text_file_name(const char *path);

/* In any case; `extension` is given without its dot. */
bool text_file_has_extension(const char *path, const char *extension);
