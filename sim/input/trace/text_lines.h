/* The lines of a file, streamed. A line ends with LF, CR or both. The file is held to the limit of a CSV. */
#pragma once

#include "sim/input/document/text_file.h"

enum {
    TEXT_LINES_LONGEST_BYTES = 1 << 20,
    TEXT_LINES_BLOCK_BYTES = 1 << 16,
};

typedef struct {
    GString *text; /* of the current line. One that is too long is cut just past the limit */
    Origin origin;
    size_t bytes; /* read so far */

    GInputStream *file;
    char block[TEXT_LINES_BLOCK_BYTES];
    gssize at, size; /* within the block; `size` is -1 once a read has failed */
} TextLines;

/* Takes over a stream of text_file_open, and stands before its first line. */
TextLines *text_lines_new(GInputStream *file, const char *path);
void text_lines_free(TextLines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextLines, text_lines_free)

/* False at the end and on failure. */
bool text_lines_next(TextLines *lines, GError **error);

/* What has been read of the file past the current line, for the caller to free. */
char *text_lines_ahead(const TextLines *lines);
